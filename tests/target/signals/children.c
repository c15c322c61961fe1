/* children.c - a target whose children print the state of SIGURG that they inherit. */
#include "target/signals/host.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#define SELF "/proc/self/exe"

static char *arguments[] = {"children", "print_state", NULL};
static char *no_environment[] = {NULL};

static void print_state(void)
{
    printf("blocked %d, pending %d, ", is_blocked(SIGURG), is_pending(SIGURG));
    printf("ignored %d, environment %d\n", signal(SIGURG, SIG_DFL) == SIG_IGN, environ[0] != NULL);
}

enum { WAYS_TO_EXEC = 9 };

static int exec_self(int way)
{
    switch (way) {
    case 0:
        return execl(SELF, arguments[0], arguments[1], NULL);
    case 1:
        return execle(SELF, arguments[0], arguments[1], NULL, no_environment);
    case 2:
        return execlp(SELF, arguments[0], arguments[1], NULL);
    case 3:
        return execv(SELF, arguments);
    case 4:
        return execve(SELF, arguments, no_environment);
    case 5:
        return execvp(SELF, arguments);
    case 6:
        return execvpe(SELF, arguments, no_environment);
    case 7:
        return execveat(AT_FDCWD, SELF, arguments, environ, 0);
    default:
        return fexecve(open(SELF, O_RDONLY), arguments, environ);
    }
}

static void block_and_ignore(void)
{
    signal(SIGURG, SIG_IGN);
    change_mask(SIG_BLOCK, only(SIGURG));
}

static void forked(void)
{
    block_and_ignore();
    for (int way = 0; way < WAYS_TO_EXEC; way++) {
        pid_t child = fork();

        if (child == 0) {
            REQUIRE(is_blocked(SIGURG) && !is_pending(SIGURG));
            if (way % 2) {
                handle(SIGURG, count, 0);
                raise(SIGURG);
            }
            _exit(exec_self(way));
        }
        await_success(child);
    }
    work(WORK_MS);
}

static void spawned(void)
{
    pid_t child = 0;

    block_and_ignore();
    REQUIRE(posix_spawn(&child, SELF, NULL, NULL, arguments, environ) == 0);
    await_success(child);
    REQUIRE(posix_spawnp(&child, SELF, NULL, NULL, arguments, no_environment) == 0);
    await_success(child);
    REQUIRE(execl("/", "/", NULL) < 0 && errno == EACCES && is_blocked(SIGURG));
    work(WORK_MS);
}

// NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
static void run_borrowing_memory(bool resets)
{
    pid_t child = vfork();

    if (child == 0) {
        if (resets) {
            for (int number = 1; number < NSIG; number++)
                signal(number, SIG_DFL);
            change_mask(SIG_SETMASK, (sigset_t){0});
            REQUIRE(signal(SIGURG, SIG_DFL) == SIG_DFL && !is_blocked(SIGURG));
        }
        _exit(execv(SELF, arguments));
    }
    await_success(child);
}
// NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)

static void vforked(void)
{
    block_and_ignore();
    run_borrowing_memory(false);
    run_borrowing_memory(true);
    REQUIRE(is_blocked(SIGURG) && signal(SIGURG, SIG_IGN) == SIG_IGN);
    work(WORK_MS);
}

int main(int argc, char **argv)
{
    static const struct target_case cases[] = {
        {"print_state", print_state},
        {"forked", forked},
        {"spawned", spawned},
        {"vforked", vforked},
        {0},
    };

    return run_case(cases, argc, argv);
}
