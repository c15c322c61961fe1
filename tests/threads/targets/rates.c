/* rates.c - what a program may do while the perf clock samples it. */
#include "threads.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static _Atomic int threads_to_start = 300;

static void plain(void)
{
    join(start(NULL, do_work));
    work(200);
}

static void *work_briefly(void *unused)
{
    work(0.5);
    return unused;
}

static void *start_threads(void *unused)
{
    for (; threads_to_start > 0; threads_to_start--)
        join(start(NULL, work_briefly));
    return unused;
}

static void descriptors(void)
{
    int lowest = open("/dev/null", O_RDONLY);
    pthread_t starter = start(NULL, start_threads);

    printf("%d\n", lowest);
    while (threads_to_start > 0)
        REQUIRE(close(lowest) == 0 && open("/dev/null", O_RDONLY) == lowest);
    join(starter);
    for (int other = lowest + 1; other < 1024; other++)
        if (fcntl(other, F_GETFD) >= 0)
            printf("%d\n", other);
}

static void refuse(unsigned call, unsigned error)
{
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };

    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, code}) == 0);
}

static void perf_denied(void)
{
    refuse(SYS_perf_event_open, EACCES);
    plain();
}

static void close_range_denied(void)
{
    refuse(SYS_close_range, ENOSYS);
    plain();
}

static void in_kernel(void)
{
    static char buffer[1 << 20];
    int zeros = open("/dev/zero", O_RDONLY);

    while (thread_ms() < 400)
        REQUIRE(read(zeros, buffer, sizeof buffer) == sizeof buffer);
}

int main(int argc, char **argv)
{
    static const struct target_case cases[] = {
        {"plain", plain},
        {"descriptors", descriptors},
        {"perf_denied", perf_denied},
        {"close_range_denied", close_range_denied},
        {"in_kernel", in_kernel},
        {0},
    };

    return run_case(cases, argc, argv);
}
