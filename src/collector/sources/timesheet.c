#include "collector/sources/timesheet.h"

enum {
    MOST_NS_TO_ONLY_EXEC = 10 * HC_NS_A_MS, /* of CPU time, between a fork and its exec */
    MOST_NS_TO_LOAD = 500 * HC_NS_A_MS,     /* from an exec to the library's first record */

    /* Generous bounds on taking a process down, most of which is giving back its pages. */
    TEARDOWN_NS = HC_NS_A_MS,
    TEARDOWN_NS_A_FAULT = 1000,
};

static uint64_t excess(uint64_t amount, uint64_t over)
{
    return amount - MIN(amount, over);
}

static uint64_t untold_ns(const struct hc_timesheet *timesheet, struct hc_cpu_reading now)
{
    return excess(now.cpu.user_ns + now.cpu.system_ns,
                  timesheet->told.cpu.user_ns + timesheet->told.cpu.system_ns);
}

static void add_to_window(const struct hc_timesheet *timesheet, struct hc_process_time time)
{
    time.process = timesheet->process;
    time.program = timesheet->process->program;
    g_array_append_val(timesheet->recorder->window.process_times, time);
}

/* Only the sum of user and system time is sure to rise from one reading to the next. */
static void tell(struct hc_timesheet *timesheet, struct hc_cpu_reading now, uint64_t end_ns)
{
    struct hc_cpu_reading *told = &timesheet->told;
    uint64_t cpu_ns = untold_ns(timesheet, now);
    uint64_t system_ns = MIN(excess(now.cpu.system_ns, told->cpu.system_ns), cpu_ns);
    struct hc_process_time time = {
        .user_ns = cpu_ns - system_ns,
        .system_ns = system_ns,
        .wall_ns = MAX(excess(now.time_ns, told->time_ns), 1),
        .end_ns = end_ns,
    };

    add_to_window(timesheet, time);
    told->time_ns += time.wall_ns;
    told->cpu.user_ns += time.user_ns;
    told->cpu.system_ns += time.system_ns;
    timesheet->may_only_exec = false;
}

static bool has_done_little(const struct hc_timesheet *timesheet, struct hc_cpu_reading now)
{
    return timesheet->may_only_exec && untold_ns(timesheet, now) < MOST_NS_TO_ONLY_EXEC;
}

/* What is left untold goes to the next program. */
static void end_at_exec(struct hc_timesheet *timesheet, struct hc_cpu_reading at_exec)
{
    if (!has_done_little(timesheet, at_exec))
        tell(timesheet, at_exec, 0);
    else if (timesheet->is_sampled) /* or its samples would be taken for uncounted time */
        add_to_window(timesheet, (struct hc_process_time){0});
}

static void begin(struct hc_timesheet *timesheet, const struct hc_process *process, bool is_fork)
{
    hc_timesheet_clear(timesheet);
    *timesheet = (struct hc_timesheet){timesheet->recorder, process, timesheet->told,
                                       .may_only_exec = is_fork};
}

/* A program can be announced twice: by its exec or from outside, and then by the library. */
static bool is_announced_again(const struct hc_timesheet *timesheet,
                               const struct hc_process *process)
{
    return !timesheet->next_path &&
           (timesheet->is_presumed || timesheet->process->command == process->command);
}

void hc_timesheet_open(struct hc_timesheet *timesheet, const struct hc_process *process,
                       struct hc_cpu_reading now, bool is_fork)
{
    if (!timesheet->process) {
        /* It has been running for at least as long as it took to get here. */
        timesheet->told.time_ns = excess(now.time_ns, untold_ns(timesheet, now));
    } else if (timesheet->next_path) {
        end_at_exec(timesheet, timesheet->at_exec);
    } else {
        timesheet->may_only_exec |= is_announced_again(timesheet, process);
        end_at_exec(timesheet, now);
    }
    begin(timesheet, process, is_fork);
}

void hc_timesheet_exec(struct hc_timesheet *timesheet, const char *path, struct hc_cpu_reading now)
{
    g_free(timesheet->next_path);
    timesheet->next_path = *path ? g_strdup(path) : NULL;
    timesheet->at_exec = now;
}

/* The exec was of a program that does not load the library. */
static void presume_next_program(struct hc_timesheet *timesheet)
{
    const struct hc_process *process =
        hc_recorder_add_process(timesheet->recorder, timesheet->process,
                                (pid_t)timesheet->process->pid, timesheet->next_path);

    hc_catalog_name_program(timesheet->recorder->catalog, process, strlen(timesheet->next_path));
    end_at_exec(timesheet, timesheet->at_exec);
    begin(timesheet, process, false);
    timesheet->is_presumed = true;
}

static bool may_yet_load(const struct hc_timesheet *timesheet, struct hc_cpu_reading since,
                         struct hc_cpu_reading now)
{
    return !timesheet->recorder->window.ended && now.time_ns < since.time_ns + MOST_NS_TO_LOAD;
}

void hc_timesheet_tell(struct hc_timesheet *timesheet, struct hc_cpu_reading now, bool even_idle)
{
    if (!timesheet->process)
        return;
    if (timesheet->next_path) {
        if (may_yet_load(timesheet, timesheet->at_exec, now))
            return;
        presume_next_program(timesheet);
    }
    if (has_done_little(timesheet, now) && may_yet_load(timesheet, timesheet->told, now))
        return;
    if (even_idle || (untold_ns(timesheet, now) > 0 && !has_done_little(timesheet, now)))
        tell(timesheet, now, 0);
}

void hc_timesheet_close(struct hc_timesheet *timesheet, struct hc_cpu_reading last,
                        uint64_t page_faults, uint64_t uncounted_ns)
{
    if (!timesheet->process)
        return;
    if (timesheet->next_path)
        presume_next_program(timesheet);

    uint64_t teardown_ns = TEARDOWN_NS + MIN(page_faults, UINT32_MAX) * TEARDOWN_NS_A_FAULT;
    tell(timesheet, last,
         MIN(teardown_ns, (last.cpu.user_ns + last.cpu.system_ns) / 2) + uncounted_ns);
    timesheet->process = NULL;
}

void hc_timesheet_clear(struct hc_timesheet *timesheet)
{
    g_clear_pointer(&timesheet->next_path, g_free);
}
