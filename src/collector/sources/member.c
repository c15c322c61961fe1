#include "collector/sources/member.h"

#include "collector/system/procfs.h"

/* The most CPU time that a killed process can have used since its last sample, or last count. */
enum { MOST_UNSAMPLED_NS = 10 * HC_NS_A_MS, MOST_UNPOLLED_NS = 500 * HC_NS_A_MS };

/* Time sampled since the last count is split between user and system as the counted time is. */
struct hc_cpu_time hc_member_own_time(const struct hc_member *member)
{
    double system_part =
        (double)member->own.system_ns / (double)MAX(hc_cpu_time_ns(member->own), 1);
    uint64_t system_ns = (uint64_t)((double)member->sampled_since_ns * system_part);

    return hc_cpu_time_plus(hc_cpu_time_minus(member->own, member->own_before),
                            (struct hc_cpu_time){member->sampled_since_ns - system_ns, system_ns});
}

/* A source that looks from outside can come too late to read one. */
static bool has_count(const struct hc_cpu_usage *usage)
{
    return usage->user_ns + usage->system_ns > 0;
}

void hc_member_count(struct hc_member *member, const struct hc_cpu_usage *usage)
{
    struct hc_cpu_time own = {usage->user_ns, usage->system_ns};
    struct hc_cpu_time children = {usage->children_user_ns, usage->children_system_ns};

    member->children = hc_cpu_time_larger(member->children, children);
    if (hc_cpu_time_ns(own) < hc_cpu_time_ns(member->own) || !has_count(usage))
        return;
    member->own = own;
    member->sampled_since_ns = 0;
}

void hc_member_poll_usage(struct hc_member *member)
{
    struct hc_cpu_usage usage;

    if (member->foreign || member->exited || !hc_read_usage(member->pid, &usage))
        return;
    hc_member_count(member, &usage);
    member->counted_at_ns = hc_monotonic_ns();
}

struct hc_cpu_reading hc_member_reading(const struct hc_member *member,
                                        const struct hc_cpu_usage *usage, uint64_t time_ns)
{
    struct hc_cpu_time own = {usage->user_ns, usage->system_ns};

    return (struct hc_cpu_reading){time_ns, has_count(usage)
                                                ? hc_cpu_time_minus(own, member->own_before)
                                                : hc_member_own_time(member)};
}

void hc_member_close_timesheet(struct hc_member *member)
{
    const struct hc_timesheet *timesheet = &member->timesheet;
    uint64_t start_ns = member->timesheet.recorder->start_ns;
    uint64_t died_at_ns = member->died_at_ns ?: hc_monotonic_ns();
    uint64_t known_at_ns = MAX(member->counted_at_ns, start_ns + timesheet->told.time_ns);
    bool had_samples = member->image && !timesheet->next_path && !timesheet->is_presumed;
    uint64_t alive_at_ns = member->end_is_unknown
                               ? MAX(timesheet->told.time_ns, timesheet->at_exec.time_ns)
                               : died_at_ns - start_ns;

    hc_timesheet_close(&member->timesheet,
                       (struct hc_cpu_reading){alive_at_ns, hc_member_own_time(member)}, 0,
                       MIN(died_at_ns - MIN(died_at_ns, known_at_ns),
                           had_samples ? MOST_UNSAMPLED_NS : MOST_UNPOLLED_NS));
}

void hc_member_exec(struct hc_member *member, const struct hc_exec_record *record, uint64_t time_ns)
{
    hc_member_count(member, &record->usage);
    hc_timesheet_exec(&member->timesheet, record->path,
                      hc_member_reading(member, &record->usage, time_ns));
}

void hc_member_add_sample(struct hc_member *member, uint64_t time_ns, uint64_t cpu_ns)
{
    member->timesheet.is_sampled = true;
    if (time_ns > member->counted_at_ns && !member->exited)
        member->sampled_since_ns += cpu_ns;
}

void hc_member_exit(struct hc_member *member, const struct hc_exit_record *record, uint64_t time_ns)
{
    hc_member_count(member, &record->usage);
    hc_timesheet_clear(&member->timesheet); /* another thread's exec came too late */
    if (has_count(&record->usage)) {
        hc_timesheet_close(&member->timesheet,
                           (struct hc_cpu_reading){time_ns, hc_member_own_time(member)},
                           record->usage.page_faults, 0);
    } else {
        member->died_at_ns = member->timesheet.recorder->start_ns + time_ns;
        member->end_is_unknown = false;
        hc_member_close_timesheet(member);
    }
    member->exited = true;
}
