/*
 * stolen MILLISECONDS - spins at depth 32, reading a clock, and adds up the gaps of 1 to 500 us
 * between readings: the time that interrupts and handlers took. Longer gaps are other programs.
 * It prints their share of the whole run, and of the median 4 ms, which bursts of noise leave be.
 */
#include "probe.h"

enum { SHORTEST_GAP_US = 1, LONGEST_GAP_US = 500, CALIBRATION_US = 20000 };
enum { WINDOW_MS = 4, MOST_WINDOWS = 10000 };

static double ticks_a_microsecond;
static long windows;
static double percents[MOST_WINDOWS];

static inline uint64_t ticks(void)
{
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return (uint64_t)now_ns();
#endif
}

static KEEP void spin(void)
{
    const uint64_t shortest = (uint64_t)(SHORTEST_GAP_US * ticks_a_microsecond);
    const uint64_t longest = (uint64_t)(LONGEST_GAP_US * ticks_a_microsecond);
    const uint64_t length = (uint64_t)(1e3 * WINDOW_MS * ticks_a_microsecond);
    uint64_t last = ticks();
    uint64_t seen = 0;

    for (long window = 0; window < windows; window++) {
        uint64_t taken = 0;

        while (seen < (window + 1) * length) {
            uint64_t gap = ticks() - last;

            last += gap;
            if (gap < longest) {
                seen += gap;
                taken += gap > shortest ? gap : 0;
            }
        }
        percents[window] = 100.0 * (double)taken / (double)length;
    }
}

static void print_shares(void)
{
    double sum = 0;

    for (long window = 0; window < windows; window++)
        sum += percents[window];
    printf("{\"percent\": %.5f, \"median_percent\": %.5f, \"own_cpu_ms\": %.3f}\n",
           sum / (double)windows, median(percents, windows), thread_ms());
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    windows = number_argument(argv[1]) / WINDOW_MS;
    REQUIRE(windows > 0 && windows <= MOST_WINDOWS);
    memset(percents, 0, sizeof percents); /* so that no page fault makes a gap */

    const double start_ns = now_ns();
    const uint64_t start = ticks();
    usleep(CALIBRATION_US);
    ticks_a_microsecond = 1e3 * (double)(ticks() - start) / (now_ns() - start_ns);
    descend(USUAL_DEPTH, spin);
    print_shares();
    return 0;
}
