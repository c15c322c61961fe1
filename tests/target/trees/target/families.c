/* families.c - the ways in which programs make and wait for processes. */
#include "hotcharge.h"
#include "target/trees/target/cases.h"

#include <dlfcn.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static _Atomic int triggers;

#ifndef WITH_SANITIZER
static pthread_mutex_t allocator = PTHREAD_MUTEX_INITIALIZER;

void *__libc_calloc(size_t count, size_t size);

static void lock_allocator(void)
{
    pthread_mutex_lock(&allocator);
}

static void unlock_allocator(void)
{
    pthread_mutex_unlock(&allocator);
}

/* Like jemalloc, this registers fork handlers when first used, and needs their lock. */
void *calloc(size_t count, size_t size)
{
    static bool is_used;

    if (!is_used && getenv("LOCK_FOR_FORK")) {
        is_used = true;
        pthread_atfork(lock_allocator, unlock_allocator, unlock_allocator);
    }
    lock_allocator();
    void *block = __libc_calloc(count, size);
    unlock_allocator();
    return block;
}

void *malloc(size_t size)
{
    return calloc(1, size);
}
#endif

static enum hotcharge_verdict count_trigger(const struct hotcharge_trigger *trigger, void *unused)
{
    (void)trigger, (void)unused;
    triggers++;
    return HOTCHARGE_REARM;
}

/* Returns false if the library is not there. */
static bool ask_for_triggers(enum hotcharge_delivery how)
{
    __typeof__(hotcharge_on_trigger) *on_trigger = dlsym(RTLD_DEFAULT, "hotcharge_on_trigger");

    REQUIRE(!on_trigger || on_trigger(count_trigger, NULL, how) == 0);
    return on_trigger;
}

static void fork_among_threads(void)
{
    start_thread(keep_busy);
    for (int i = 0; i < 200; i++)
        in_child(do_nothing);
    in_child(do_work);
}

static void fork_with_callback(void)
{
    ask_for_triggers(HOTCHARGE_ON_THREAD);
    fork_among_threads();
}

static void fork_in_handler(int signal_number)
{
    (void)signal_number;
    in_child(do_nothing);
}

/* A child's SIGUSR1 tends to arrive while its parent is still inside fork(). */
static void signal_parent(void)
{
    kill(getppid(), SIGUSR1);
}

static void fork_from_signals(void)
{
    bool is_profiled = ask_for_triggers(HOTCHARGE_IN_SIGNAL);

    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = fork_in_handler, .sa_flags = SA_RESTART},
              NULL);
    for (int i = 0; i < 50; i++)
        in_child(signal_parent);
    do_work();
    triggers = 0;
    while (is_profiled && !triggers) {
        REQUIRE(thread_ms() < 3000);
        burn(5);
    }
}

/* These run no fork handlers. */
static void fork_unannounced(void)
{
    for (int i = 0; i < 20; i++) {
        pid_t child = i % 2 ? _Fork() : (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);

        if (child == 0) {
            in_child(do_nothing);
            exit(0);
        }
        reap(child);
    }
    do_work();
}

static void fork_without_handlers(void)
{
    pid_t child = _Fork();

    if (child == 0) {
        do_work();
        _exit(0);
    }
    reap(child);
}

static void use_vfork(void)
{
    for (volatile int execs = 0; execs < 2; execs++) {
        pid_t child = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)

        if (child == 0) {
            if (execs)
                exec_work(environ); // NOLINT(clang-analyzer-unix.Vfork)
            _exit(0);
        }
        reap(child);
    }
}

static void use_posix_spawn(void)
{
    pid_t child = 0;

    REQUIRE(posix_spawn(&child, "/no/such/program", NULL, NULL, arguments, environ) == ENOENT);
    posix_spawn(&child, "host", NULL, NULL, (char *[]){"./host", "work", NULL}, environ);
    reap(child);
}

static void use_system_and_popen(void)
{
    char line[64] = "";
    FILE *child = popen("./host work 2>&1", "r");

    REQUIRE(child && fread(line, 1, sizeof line - 1, child) && strcmp(line, "ok\n") == 0);
    REQUIRE(pclose(child) == 0 && WEXITSTATUS(system("exit 3")) == 3);
}

/* As Go does, which takes the environment from the stack and not from `environ`. */
static void exec_with_first_environment(void)
{
    exec_work(arguments + 3);
}

static void spawn_with_first_environment(void)
{
    in_child(exec_with_first_environment);
}

/* The second half of the work is not profiled. */
static void exec_after_clearenv(void)
{
    do_work();
    clearenv();
    exec_work(environ);
}

static void become_daemon(void)
{
    REQUIRE(daemon(0, 0) == 0);
    do_work();
}

static void wait_for_any(void)
{
    sigset_t child_ended;

    REQUIRE(waitpid(-1, NULL, __WALL | WNOHANG) < 0 && errno == ECHILD);
    REQUIRE(sigpending(&child_ended) == 0 && !sigismember(&child_ended, SIGCHLD));
    if (fork() == 0)
        exec_work(environ);
    while (waitpid(-1, NULL, __WALL) > 0)
        continue;
    REQUIRE(errno == ECHILD);
}

static void still_a_subreaper(void)
{
    int is_subreaper = 0;

    REQUIRE(prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper) == 0 && is_subreaper);
    wait_for_any();
}

static void exec_as_subreaper(void)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    execvp(arguments[2], arguments + 2);
}

const struct target_case family_cases[] = {
    {"idle", do_nothing},
    {"work", do_work},
    {"fork-among-threads", fork_among_threads},
    {"fork-with-callback", fork_with_callback},
    {"fork-from-signals", fork_from_signals},
    {"fork-without-handlers", fork_without_handlers},
    {"fork-unannounced", fork_unannounced},
    {"vfork", use_vfork},
    {"posix-spawn", use_posix_spawn},
    {"popen", use_system_and_popen},
    {"exec-first-environment", exec_with_first_environment},
    {"spawn-first-environment", spawn_with_first_environment},
    {"clearenv", exec_after_clearenv},
    {"daemon", become_daemon},
    {"wait-for-any", wait_for_any},
    {"subreaper", still_a_subreaper},
    {"as-subreaper", exec_as_subreaper},
    {NULL, NULL},
};
