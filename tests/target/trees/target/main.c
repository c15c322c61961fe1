/* main.c - a host for the tests of process trees: `host CASE`, or `host deny CALL COMMAND...`. */
#include "target/trees/target/cases.h"

char **arguments;

/* Reading the clock often would let a busy machine switch it out just before every tick. */
KEEP void work(double ms)
{
    for (const double end = thread_ms() + ms; thread_ms() < end;)
        for (unsigned i = 0; i < 10000000; i++)
            __asm__ volatile("");
}

void do_nothing(void)
{
}

void do_work(void)
{
    work(WORK_MS);
}

void start_thread(void *(*run)(void *))
{
    pthread_t thread;

    REQUIRE(pthread_create(&thread, NULL, run, NULL) == 0 && pthread_detach(thread) == 0);
}

void *keep_busy(void *unused)
{
    for (;;) {
        void *volatile block = malloc(4096);

        burn(0.1);
        free(block);
    }
    return unused;
}

void reap(pid_t child)
{
    int status = -1;

    REQUIRE(child > 0 && waitpid(child, &status, __WALL) == child && status == 0);
}

void in_child(void (*run)(void))
{
    pid_t child = fork();

    if (child == 0) {
        run();
        _exit(0);
    }
    reap(child);
}

void exec_work(char **environment)
{
    execve("/proc/self/exe", (char *[]){arguments[0], "work", NULL}, environment);
    _exit(TARGET_IS_BROKEN);
}

int main(int argc, char **argv)
{
    arguments = argv;
    if (argc > 3 && strcmp(argv[1], "deny") == 0)
        exec_denying((int)strtol(argv[2], NULL, 10), argv + 3);
    return run_case(family_cases, argc, argv) && run_case(ending_cases, argc, argv) &&
                   run_case(locked_memory_cases, argc, argv)
               ? run_case(confinement_cases, argc, argv)
               : 0;
}
