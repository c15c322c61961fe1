#include "cli/child.h"

#include "collector/system/descriptors.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* What exec would have handed on to the command, and we have to change or fork would drop. */
struct inheritance {
    sigset_t mask;
    struct sigaction on_child;
    struct itimerval alarm;
};

static sigset_t only(int number)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

static _Noreturn void be_command(int gate, char **argv, const struct inheritance *inheritance)
{
    char go = 0;

    if (read(gate, &go, 1) == 1) {
        sigaction(SIGCHLD, &inheritance->on_child, NULL);
        setitimer(ITIMER_REAL, &inheritance->alarm, NULL);
        sigprocmask(SIG_SETMASK, &inheritance->mask, NULL);
        execvp(argv[0], argv);

        int error = errno;
        send(gate, &error, sizeof error, MSG_NOSIGNAL);
    }
    _exit(EXIT_FAILURE);
}

/* Asked about a signal, it takes that signal if it is pending, and answers with what it took. */
static _Noreturn void be_witness(const struct hc_child *child)
{
    int number = 0;

    prctl(PR_SET_NAME, "hc-witness"); /* so that `killall hotcharge` is not taken for the group */
    close(child->gate);
    hc_drop_inherited_descriptors();
    close(STDERR_FILENO);
    while (read(child->witness_socket, &number, sizeof number) == sizeof number) {
        sigset_t wanted = only(number);
        int taken = sigtimedwait(&wanted, NULL, &(struct timespec){0});

        send(child->witness_socket, &taken, sizeof taken, MSG_NOSIGNAL);
    }
    _exit(EXIT_SUCCESS);
}

bool hc_child_prepare(struct hc_child *child, char **argv)
{
    struct inheritance inheritance;
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &inheritance.mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inheritance.on_child);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, &inheritance.alarm);
    child->pid = hc_fork_with_socket(&child->gate);
    if (child->pid == 0) {
        if (child->may_be_read)
            prctl(PR_SET_PTRACER, (unsigned long)getppid(), 0, 0, 0);
        be_command(child->gate, argv, &inheritance);
    }
    if (child->pid < 0)
        return false;
    child->witness = hc_fork_with_socket(&child->witness_socket);
    if (child->witness == 0)
        be_witness(child);
    return child->witness > 0;
}

int hc_child_start(struct hc_child *child)
{
    int error = 0;

    send(child->gate, "", 1, MSG_NOSIGNAL);
    return read(child->gate, &error, sizeof error) == sizeof error ? error : 0;
}

/* The kernel signals a group's newer members first, so the witness has it before we do. */
static bool group_got(const struct hc_child *child, int number)
{
    const struct timeval patience = {.tv_sec = 1}; /* someone may have stopped the witness */
    int socket = child->witness_socket;
    int taken = 0;

    while (recv(socket, &taken, sizeof taken, MSG_DONTWAIT) > 0)
        continue;
    setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    send(socket, &number, sizeof number, MSG_NOSIGNAL | MSG_DONTWAIT);
    return recv(socket, &taken, sizeof taken, 0) == sizeof taken && taken == number;
}

static void pass_on(const struct hc_child *child, const siginfo_t *signal)
{
    bool has_it = group_got(child, signal->si_signo) && getpgid(child->pid) == getpgrp();
    bool from_within =
        signal->si_code <= 0 && (signal->si_pid == child->pid || signal->si_pid == getpid());

    if (has_it || from_within)
        return;
    if (signal->si_code == SI_QUEUE)
        sigqueue(child->pid, signal->si_signo, signal->si_value);
    else
        kill(child->pid, signal->si_signo);
}

static void suffer(int number)
{
    sigset_t set = only(number);

    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    sigprocmask(SIG_BLOCK, &set, NULL);
}

static void stop_too(int number)
{
    sigset_t pending;

    /* Stopping now would cancel a SIGCONT that has already come. */
    sigpending(&pending);
    if (!sigismember(&pending, SIGCONT))
        suffer(number);
}

/* Brings the command's wait status up to date. A container's first process is left orphans too. */
static bool has_ended(const struct hc_child *child, int *status, struct rusage *usage)
{
    int change = 0;

    for (pid_t pid; (pid = wait4(-1, &change, WNOHANG | WUNTRACED | WCONTINUED, usage)) > 0;) {
        if (pid != child->pid)
            continue;
        *status = change;
        if (WIFEXITED(change) || WIFSIGNALED(change))
            return true;
    }
    return false;
}

int hc_child_wait(struct hc_child *child, struct rusage *usage)
{
    int status = 0;
    siginfo_t signal;
    sigset_t all;

    sigfillset(&all);
    close(child->gate);
    while (!has_ended(child, &status, usage)) {
        if (WIFSTOPPED(status))
            stop_too(WSTOPSIG(status));
        if (sigwaitinfo(&all, &signal) < 0)
            continue;
        child->was_told_to_end |= signal.si_signo == SIGTERM;
        if (signal.si_signo != SIGCHLD || signal.si_code <= 0)
            pass_on(child, &signal);
    }

    /* If the witness was killed and reaped above, its pid is no longer ours to signal. */
    if (waitpid(child->witness, NULL, WNOHANG) == 0) {
        kill(child->witness, SIGKILL);
        waitpid(child->witness, NULL, 0);
    }
    close(child->witness_socket);
    return status;
}

int hc_imitate_ending(int status)
{
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    prctl(PR_SET_DUMPABLE, 0); /* our core must not replace the command's */
    suffer(WTERMSIG(status));
    return 128 + WTERMSIG(status); /* a container's first process cannot signal itself */
}
