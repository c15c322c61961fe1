/* confinement.c - the ways in which programs shut themselves in. */
#include "support/seccomp.h"
#include "target/trees/target/cases.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/syscall.h>

enum { NOBODY = 65534 };

/* A container may refuse even root. */
static void need(bool is_allowed)
{
    if (!is_allowed)
        exit(CANNOT_RUN_HERE);
}

static void deny(int call)
{
    need(refuse_call(call, EPERM));
}

void exec_denying(int call, char **command)
{
    deny(call);
    execvp(command[0], command);
    _exit(TARGET_IS_BROKEN);
}

static void deny_all_but_basics(void)
{
    static const int calls[] = {
        SYS_close,           SYS_fcntl,  SYS_futex,           SYS_getcwd,       SYS_getppid,
        SYS_getrusage,       SYS_ioctl,  SYS_madvise,         SYS_mmap,         SYS_munmap,
        SYS_nanosleep,       SYS_openat, SYS_perf_event_open, SYS_rt_sigaction, SYS_rt_sigprocmask,
        SYS_rt_sigtimedwait, SYS_shmctl, SYS_sigaltstack,     SYS_timer_create, SYS_timer_delete,
        SYS_waitid,          SYS_prctl};

    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        deny(calls[i]);
    in_child(do_nothing);
    do_work();
}

static void close_descriptors(void)
{
    closefrom(STDERR_FILENO);
    REQUIRE(open("/dev/null", O_RDONLY) == STDERR_FILENO);
    in_child(do_work);
    REQUIRE(dup(STDERR_FILENO) == STDERR_FILENO + 1);
}

static void exhaust_descriptors(void)
{
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){16, 16});
    while (dup(STDOUT_FILENO) >= 0)
        continue;
    in_child(do_work);
}

static void change_folder(void)
{
    REQUIRE(chdir("/") == 0);
    exec_work(environ);
}

static void change_root(void)
{
    need(chroot(".") == 0);
    in_child(do_work);
}

static void drop_privileges(void)
{
    need(getuid() == 0 && setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
}

static void drop_and_fork(void)
{
    drop_privileges();
    in_child(do_work);
}

/* The second half of the work is not profiled. */
static void drop_and_exec(void)
{
    do_work();
    drop_privileges();
    exec_work(environ);
}

static void reach_channel_as_nobody(void)
{
    const char *address = getenv("HOTCHARGE_CHANNEL");

    do_work();
    drop_privileges();
    REQUIRE(!address || (shmat((int)strtol(address, NULL, 10), NULL, SHM_RDONLY) == (void *)-1 &&
                         errno == EACCES));
}

static void enter_namespaces(void)
{
    need(unshare(CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWIPC | CLONE_NEWNS) == 0);
    in_child(do_work);
}

/* As sandboxes do. The worker is process 2 there, and not this machine's. */
static void clone_into_pid_namespace(void)
{
    pid_t child = (pid_t)syscall(SYS_clone, CLONE_NEWUSER | CLONE_NEWPID | SIGCHLD, 0, 0, 0, 0);

    need(child >= 0);
    if (child == 0) {
        if (fork() == 0) {
            do_work();
            raise(SIGKILL);
        }
        _exit(wait(NULL) < 0);
    }
    reap(child);
}

const struct target_case confinement_cases[] = {
    {"seccomp", deny_all_but_basics},
    {"close-descriptors", close_descriptors},
    {"exhaust-descriptors", exhaust_descriptors},
    {"chdir", change_folder},
    {"chroot", change_root},
    {"drop-and-fork", drop_and_fork},
    {"drop-and-exec", drop_and_exec},
    {"reach-channel", reach_channel_as_nobody},
    {"namespaces", enter_namespaces},
    {"clone-namespace", clone_into_pid_namespace},
    {NULL, NULL},
};
