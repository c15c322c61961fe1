/*
 * target.h - what the small programs that tests profile share. It needs only libc.
 *
 * A target checks its own world with REQUIRE(), and spends CPU time in functions made by BURNER().
 * One with several cases hands a table of them to run_case().
 */
#pragma once

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Keeps a function whole and under its own name: not inlined, cloned or merged with a twin. */
#if __has_attribute(noipa)
#define KEEP __attribute__((noipa, used))
#else
#define KEEP __attribute__((noinline, used))
#endif

/* Goes after a function's last call, which would otherwise become a jump and lose the frame. */
#define STAY_ON_STACK() __asm__ volatile("")

enum { TARGET_IS_BROKEN = 99 };

/* Ends the target with TARGET_IS_BROKEN, and says why on stdout, unless `condition` holds. */
#define REQUIRE(condition) ((condition) ? (void)0 : target_fail(#condition, __FILE__, __LINE__))

__attribute__((noreturn)) static inline void target_fail(const char *condition, const char *file,
                                                         int line)
{
    printf("broken: %s at %s:%d (errno %d)\n", condition, file, line, errno);
    fflush(stdout);
    _exit(TARGET_IS_BROKEN);
}

/* The CPU time that the calling thread has used. */
static inline double thread_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/*
 * Spends `ms` of CPU time in the caller's own frame, in steps of about a tenth of a millisecond.
 * It reads the clock seldom: each reading lets a busy machine's scheduler switch threads between
 * two kernel ticks, and a thread that never meets a tick is never sampled.
 */
__attribute__((always_inline)) static inline void burn(double ms)
{
    const double end = thread_ms() + ms;
    double left = ms;

    while (left > 0) {
        const unsigned long rounds = 100000 * (1 + (unsigned long)(3 * left));

        for (unsigned long i = 0, state = 1; i < rounds; i++) {
            state = state * 1664525U + i;
            __asm__ volatile("" : "+r"(state));
        }
        left = end - thread_ms();
    }
}

/* Defines `void name(double ms)`. Put `static` before it for a local symbol. */
#define BURNER(name)                                                                               \
    KEEP void name(double ms)                                                                      \
    {                                                                                              \
        burn(ms);                                                                                  \
    }

struct target_case {
    const char *name;
    void (*run)(void);
};

/*
 * For main() to return. `PROGRAM NAME` runs one case and prints "ok"; `PROGRAM` lists them.
 * The table ends with a NULL name.
 */
static inline int run_case(const struct target_case *cases, int argc, char **argv)
{
    for (; cases->name; cases++) {
        if (argc < 2) {
            puts(cases->name);
        } else if (strcmp(argv[1], cases->name) == 0) {
            cases->run();
            puts("ok");
            return 0;
        }
    }
    return argc < 2 ? 0 : 2;
}
