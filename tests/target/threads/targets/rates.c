/* rates.c - what a program may do while the perf clock samples it. */
#include "support/seccomp.h"
#include "threads.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

static _Atomic int threads_to_start = 300;
static const char *pretended_release;

/* The library calls this one in place of libc's. */
int uname(struct utsname *kernel)
{
    int result = (int)syscall(SYS_uname, kernel);

    if (pretended_release)
        memccpy(kernel->release, pretended_release, '\0', sizeof kernel->release);
    return result;
}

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

static void perf_denied(void)
{
    REQUIRE(refuse_call(SYS_perf_event_open, EACCES));
    plain();
}

static void close_range_denied(void)
{
    REQUIRE(refuse_call(SYS_close_range, ENOSYS));
    plain();
}

/* Where such a kernel would hang, this one ends the process. */
static void on_linux_6_17(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ioctl, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1])),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, PERF_EVENT_IOC_REFRESH, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };

    pretended_release = "6.17.0-5-generic";
    REQUIRE(install_filter(rules, sizeof rules / sizeof *rules));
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
        {"on_linux_6_17", on_linux_6_17},
        {"in_kernel", in_kernel},
        {0},
    };

    return run_case(cases, argc, argv);
}
