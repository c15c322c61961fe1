/*
 * stolen MILLISECONDS [paired] - spins at depth 32, reading a clock, and adds up the gaps of 1 to
 * 500 us between readings: the time that interrupts and handlers took. Longer gaps are other
 * programs. It prints their share of the run.
 *
 * `paired` follows each window with one in which signals are blocked, and subtracts its gaps. That
 * cancels the machine's own interruptions, which drift by more than a profiler adds.
 */
#include "probe.h"

#include <signal.h>
#include <stdbool.h>
#include <sys/syscall.h>

enum { SHORTEST_GAP_US = 1, LONGEST_GAP_US = 500, CALIBRATION_US = 20000, WINDOW_MS = 20 };

static double ticks_a_microsecond;
static long windows;
static bool is_paired;
static double percent;

static inline uint64_t ticks(void)
{
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return (uint64_t)now_ns();
#endif
}

static KEEP double percent_taken_from_window(void)
{
    const uint64_t shortest = (uint64_t)(SHORTEST_GAP_US * ticks_a_microsecond);
    const uint64_t longest = (uint64_t)(LONGEST_GAP_US * ticks_a_microsecond);
    const uint64_t length = (uint64_t)(1e3 * WINDOW_MS * ticks_a_microsecond);
    uint64_t last = ticks();
    uint64_t seen = 0;
    uint64_t taken = 0;

    while (seen < length) {
        uint64_t gap = ticks() - last;

        last += gap;
        if (gap < longest) {
            seen += gap;
            taken += gap > shortest ? gap : 0;
        }
    }
    return 100.0 * (double)taken / (double)seen;
}

/* A raw call, as hotcharge keeps its signal out of the masks that libc sets. */
static void block_signals(uint64_t set)
{
    REQUIRE(syscall(SYS_rt_sigprocmask, SIG_SETMASK, &set, NULL, sizeof set) == 0);
}

static KEEP void spin(void)
{
    for (long window = 0; window < windows; window++) {
        percent += percent_taken_from_window() / (double)windows;
        if (is_paired) {
            block_signals(UINT64_MAX);
            percent -= percent_taken_from_window() / (double)windows;
            block_signals(0);
        }
    }
}

int main(int argc, char **argv)
{
    is_paired = argc == 3 && strcmp(argv[2], "paired") == 0;
    REQUIRE(argc == 2 || is_paired);
    windows = number_argument(argv[1]) / WINDOW_MS;
    REQUIRE(windows > 0);

    const double start_ns = now_ns();
    const uint64_t start = ticks();
    usleep(CALIBRATION_US);
    ticks_a_microsecond = 1e3 * (double)(ticks() - start) / (now_ns() - start_ns);
    descend(USUAL_DEPTH, spin);
    printf("{\"percent\": %.5f, \"own_cpu_ms\": %.3f}\n", percent, thread_ms());
    return 0;
}
