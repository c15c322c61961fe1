/* clock.h - reads a clock in nanoseconds. */
#pragma once

#include <stdint.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { HC_NS_A_SECOND = 1000000000, HC_NS_A_MS = 1000000 };

struct hc_cpu_time {
    uint64_t user_ns;
    uint64_t system_ns;
};

static inline uint64_t hc_cpu_time_ns(struct hc_cpu_time time)
{
    return time.user_ns + time.system_ns;
}

static inline struct hc_cpu_time hc_cpu_time_plus(struct hc_cpu_time a, struct hc_cpu_time b)
{
    return (struct hc_cpu_time){a.user_ns + b.user_ns, a.system_ns + b.system_ns};
}

static inline struct hc_cpu_time hc_cpu_time_minus(struct hc_cpu_time a, struct hc_cpu_time b)
{
    return (struct hc_cpu_time){a.user_ns - MIN(a.user_ns, b.user_ns),
                                a.system_ns - MIN(a.system_ns, b.system_ns)};
}

static inline struct hc_cpu_time hc_cpu_time_larger(struct hc_cpu_time a, struct hc_cpu_time b)
{
    return hc_cpu_time_ns(a) > hc_cpu_time_ns(b) ? a : b;
}

static inline uint64_t hc_timespec_ns(struct timespec time)
{
    return (uint64_t)time.tv_sec * HC_NS_A_SECOND + time.tv_nsec;
}

/* 0 if it cannot be read. Asks the kernel, as libc's answer may be faked by a preloaded library. */
static inline uint64_t hc_clock_ns(clockid_t clock)
{
    struct timespec now = {0};

    syscall(SYS_clock_gettime, clock, &now);
    return hc_timespec_ns(now);
}

/* 0 if it is gone. The clock is that of clock_getcpuclockid(), less its system call to check it. */
static inline uint64_t hc_process_cpu_ns(pid_t pid)
{
    const clockid_t precise_clock = 2;

    return hc_clock_ns((clockid_t)(~(unsigned)pid << 3) | precise_clock);
}

/* The clock of the library's records. */
static inline uint64_t hc_monotonic_ns(void)
{
    return hc_clock_ns(CLOCK_MONOTONIC);
}

static inline int64_t hc_monotonic_us(void)
{
    return (int64_t)(hc_monotonic_ns() / 1000);
}
