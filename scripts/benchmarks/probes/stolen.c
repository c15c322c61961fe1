/*
 * stolen MILLISECONDS - spins at depth 32, reading a clock, and adds up the gaps of 1 to 500 us
 * between readings: the time that interrupts and handlers took. Longer gaps are other programs.
 */
#include "probe.h"

enum { SHORTEST_GAP_US = 1, LONGEST_GAP_US = 500, CALIBRATION_US = 20000 };

static double ticks_a_microsecond;
static long milliseconds;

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
    const uint64_t end = (uint64_t)(1e3 * (double)milliseconds * ticks_a_microsecond);
    uint64_t seen = 0;
    uint64_t taken = 0;

    for (uint64_t last = ticks(); seen < end;) {
        uint64_t gap = ticks() - last;

        last += gap;
        if (gap < longest) {
            seen += gap;
            taken += gap > shortest ? gap : 0;
        }
    }

    printf("{\"percent\": %.5f, \"own_cpu_ms\": %.3f}\n", 100.0 * (double)taken / (double)seen,
           thread_ms());
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    milliseconds = number_argument(argv[1]);

    const double start_ns = now_ns();
    const uint64_t start = ticks();
    usleep(CALIBRATION_US);
    ticks_a_microsecond = 1e3 * (double)(ticks() - start) / (now_ns() - start_ns);
    descend(USUAL_DEPTH, spin);
    return 0;
}
