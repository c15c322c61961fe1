#include "target/clock/clock.h"

#include "base/prefetch.h"
#include "target/base/libc.h"
#include "target/base/sender.h"
#include "target/clock/perf_event.h"

#include <errno.h>
#include <sys/param.h>

enum { NS_A_SECOND = 1000000000, FAMILIES = 61 };

/* Marks our timers' signals. It is a constant, so that it outlasts exec. */
#define TIMER_COOKIE ((void *)0x686f7463686b)

_Atomic int hc_clock_signal = SIGURG;
_Atomic int hc_spare_signal;

static _Atomic bool perf_is_allowed;
static _Atomic bool host_wants_samples;
static _Atomic uint64_t asked_period_ns;
static _Atomic uint64_t kernel_tick_ns;

/* For each family, the CPU time that its ended threads used, less what their samples stood for. */
static _Atomic int64_t unsampled_ns[FAMILIES];

void hc_clocks_set_rate(double hz)
{
    struct timespec tick = {0};

    syscall(SYS_clock_getres, CLOCK_MONOTONIC_COARSE, &tick);
    kernel_tick_ns = tick.tv_nsec > 0 ? tick.tv_nsec : 1;
    asked_period_ns = hz > 0 ? (uint64_t)(NS_A_SECOND / hz + 0.5) : 0;
}

HC_HOT bool hc_clocks_are_on(void)
{
    return atomic_load_explicit(&asked_period_ns, memory_order_relaxed) != 0 &&
           (host_wants_samples || !hc_profile_has_ended());
}

void hc_clocks_serve_host(bool wants_samples)
{
    host_wants_samples = wants_samples;
}

void hc_clocks_allow_perf(void)
{
    perf_is_allowed = true;
}

clockid_t hc_cpu_clock_of(pid_t tid)
{
    const unsigned per_thread_scheduler_time = 6;

    return (clockid_t)(~(unsigned)tid << 3 | per_thread_scheduler_time);
}

static uint64_t random_below(uint64_t limit)
{
    return (hc_nanoseconds(CLOCK_MONOTONIC) * 0x9e3779b97f4a7c15 >> 24) % limit;
}

static struct timespec timespec_of(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / NS_A_SECOND), (long)(ns % NS_A_SECOND)};
}

static int start_timer(struct hc_clock *clock, uint64_t period_ns)
{
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID,
        .sigev_signo = clock->signal_number,
        .sigev_value.sival_ptr = TIMER_COOKIE,
        ._sigev_un._tid = clock->tid,
    };
    /* The wait for the kernel's next tick supplies the last part of the phase. */
    uint64_t phase_ns = random_below(period_ns) / kernel_tick_ns * kernel_tick_ns + 1;
    struct itimerspec schedule = {timespec_of(period_ns), timespec_of(phase_ns)};

    if (syscall(SYS_timer_create, hc_cpu_clock_of(clock->tid), &event, &clock->timer) < 0)
        return errno;
    clock->period_ns = period_ns;
    clock->periods_counted = 0;
    clock->started_at_ns = hc_nanoseconds(hc_cpu_clock_of(clock->tid));
    clock->kind = HC_CLOCK_TIMER;
    if (syscall(SYS_timer_settime, clock->timer, 0, &schedule, NULL) < 0)
        return errno;
    return 0;
}

static int start_perf(struct hc_clock *clock, uint64_t period_ns, enum hc_clock_kind kind)
{
    bool is_phase = kind == HC_CLOCK_PERF_PHASE && hc_perf_event_can_fire_once();
    struct hc_perf_request request = {
        .tid = clock->tid,
        .signal_number = clock->signal_number,
        .period_ns = is_phase ? random_below(period_ns) + 1 : period_ns,
        .fires_once = is_phase,
        .descriptor = &clock->perf_descriptor,
    };

    clock->period_ns = period_ns;
    /* First, as the event may fire at once. */
    clock->kind = is_phase ? HC_CLOCK_PERF_PHASE : HC_CLOCK_PERF;
    clock->perf_page = hc_perf_event_open(&request);
    if (!clock->perf_page)
        clock->kind = HC_CLOCK_OFF;
    return request.error;
}

static void stop(struct hc_clock *clock)
{
    enum hc_clock_kind kind = atomic_exchange(&clock->kind, HC_CLOCK_OFF);

    if (kind == HC_CLOCK_TIMER)
        syscall(SYS_timer_delete, clock->timer);
    else if (kind != HC_CLOCK_OFF)
        hc_perf_event_close(clock->perf_page);
}

static void start(struct hc_clock *clock, uint64_t period_ns, enum hc_clock_kind perf_kind)
{
    if (period_ns < kernel_tick_ns && perf_is_allowed) {
        int refusal = start_perf(clock, period_ns, perf_kind);

        hc_send_note_once(refusal ? HC_NOTE_PERF_DENIED : HC_NOTE_PERF_CLOCK, refusal);
        if (!refusal)
            return;
    }

    int error = start_timer(clock, MAX(period_ns, kernel_tick_ns));
    if (!error)
        return;
    stop(clock);
    if (!clock->failure_was_noted)
        hc_send_note(HC_NOTE_THREAD_UNSAMPLED, error);
    clock->failure_was_noted = true;
}

/* 0 if the clock should be off. */
static int signal_for(const struct hc_clock *clock)
{
    if (clock->is_forbidden)
        return 0;
    return clock->is_wanted ? hc_clock_signal : clock->wants_spare_signal ? hc_spare_signal : 0;
}

static void bring_up_to_date(struct hc_clock *clock)
{
    int signal_number = signal_for(clock);
    uint64_t period_ns = signal_number && hc_clocks_are_on() ? asked_period_ns : 0;
    bool phase_is_over = atomic_exchange(&clock->phase_is_over, false);

    if (period_ns == 0) {
        stop(clock);
    } else if (clock->kind == HC_CLOCK_OFF || clock->signal_number != signal_number) {
        stop(clock);
        clock->signal_number = signal_number;
        start(clock, period_ns, HC_CLOCK_PERF_PHASE);
    } else if (clock->kind == HC_CLOCK_PERF_PHASE && phase_is_over) {
        /* An event's period cannot be changed without its descriptor. */
        stop(clock);
        start(clock, period_ns, HC_CLOCK_PERF);
    }
}

void hc_clock_update(struct hc_clock *clock)
{
    if (atomic_fetch_add(&clock->updates, 1) != 0)
        return;
    for (uint32_t asked = 1; asked != 0; asked = atomic_fetch_sub(&clock->updates, asked) - asked)
        bring_up_to_date(clock);
}

HC_HOT bool hc_clock_sent(const struct hc_clock *clock, const siginfo_t *info)
{
    if (info->si_code == SI_TIMER)
        return info->si_value.sival_ptr == TIMER_COOKIE;
    return (info->si_code == POLL_IN || info->si_code == POLL_HUP) && clock &&
           info->si_fd == clock->perf_descriptor;
}

/* Takes whole periods from the family's account: a debt cancels at most this one sample. */
static int64_t inherit_periods(const struct hc_clock *clock, int64_t period_ns)
{
    _Atomic int64_t *account = &unsampled_ns[clock->family % FAMILIES];
    int64_t periods = atomic_load_explicit(account, memory_order_relaxed) / period_ns;

    periods = periods < 0 ? -1 : periods;
    atomic_fetch_sub_explicit(account, periods * period_ns, memory_order_relaxed);
    return periods;
}

void hc_clock_end_phase(struct hc_clock *clock)
{
    if (clock->kind != HC_CLOCK_PERF_PHASE)
        return;
    clock->phase_is_over = true;
    hc_clock_update(clock);
}

HC_HOT struct hc_clock_reading hc_clock_read(struct hc_clock *clock, const siginfo_t *info)
{
    enum hc_clock_kind kind = clock->kind;
    uint64_t period_ns = clock->period_ns;
    int64_t periods = 1;

    if (kind == HC_CLOCK_OFF)
        return (struct hc_clock_reading){0};
    if (kind == HC_CLOCK_TIMER && info->si_code == SI_TIMER) {
        bool is_first = clock->periods_counted == 0;

        periods += info->si_overrun;
        clock->periods_counted += periods;
        if (is_first)
            periods += inherit_periods(clock, (int64_t)period_ns);
    }
    hc_clock_end_phase(clock);
    return (struct hc_clock_reading){(uint32_t)periods, (uint64_t)periods * period_ns};
}

void hc_clock_pass_on_time(struct hc_clock *clock)
{
    if (clock->kind != HC_CLOCK_TIMER)
        return;

    uint64_t used_ns = hc_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - clock->started_at_ns;
    atomic_fetch_add_explicit(&unsampled_ns[clock->family % FAMILIES],
                              (int64_t)(used_ns - clock->periods_counted * clock->period_ns),
                              memory_order_relaxed);
}

void hc_clocks_after_fork(void)
{
    for (int family = 0; family < FAMILIES; family++)
        unsampled_ns[family] = 0;
}
