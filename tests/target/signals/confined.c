/* confined.c - a target that denies itself what a sample could need. */
#include "target/signals/host.h"

#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

/* Several periods' worth, with no system call. */
static void spin(void)
{
    for (long i = 0; i < 60000000; i++)
        __asm__ volatile("");
}

static void *work_a_third(void *unused)
{
    work(WORK_MS / 3.0);
    return unused;
}

static void no_timestamps(void)
{
    printf("%d\n", prctl(PR_SET_TSC, PR_TSC_SIGSEGV)); /* only x86-64 has it */
    work_a_third(NULL);
    pthread_join(start_thread(work_a_third), NULL);

    pid_t child = fork();
    work_a_third(NULL);
    if (child == 0)
        _exit(0);
    await_success(child);
}

static volatile char selector = SYSCALL_DISPATCH_FILTER_ALLOW;

static void allow_calls(int number)
{
    selector = SYSCALL_DISPATCH_FILTER_ALLOW;
    count(number);
}

static void spin_dispatching(void)
{
    selector = SYSCALL_DISPATCH_FILTER_BLOCK;
    spin();
    selector = SYSCALL_DISPATCH_FILTER_ALLOW;
    REQUIRE(received == 0);
}

static void dispatch(void)
{
    const int option = PR_SET_SYSCALL_USER_DISPATCH;

    handle(SIGSYS, allow_calls, 0);
    printf("%d\n", prctl(option, PR_SYS_DISPATCH_ON, 0, 0, &selector));
    spin_dispatching();
    prctl(option, PR_SYS_DISPATCH_OFF, 0, 0, 0);
    syscall(SYS_prctl, option, PR_SYS_DISPATCH_ON, 0, 0, &selector);
    handle(SIGURG, count, 0); /* which restarts the clocks */
    spin_dispatching();
    syscall(SYS_prctl, option, PR_SYS_DISPATCH_OFF, 0, 0, 0);
    REQUIRE(prctl(option, -1, 0, 0, 0) < 0 && errno == EINVAL);
    work(WORK_MS);
}

static void strict(void)
{
    for (int way = 0; way < 2; way++) {
        pid_t child = fork();

        if (child == 0) { /* Under a filter, as in a container, both ways fail. */
            if (way)
                prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT);
            else
                syscall(SYS_seccomp, SECCOMP_SET_MODE_STRICT, 0, NULL);
            spin();
            syscall(SYS_exit, 0);
        }
        await_success(child);
    }
    work(WORK_MS);
}

int main(int argc, char **argv)
{
    static const struct target_case cases[] = {
        {"no_timestamps", no_timestamps},
        {"dispatch", dispatch},
        {"strict", strict},
        {0},
    };

    return run_case(cases, argc, argv);
}
