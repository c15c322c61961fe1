#include "views/report/processes.h"

#include "model/profile/programs.h"
#include "views/display/warning_list.h"
#include "views/shared/cells.h"
#include "views/shared/view_json.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_PROGRAMS_IN_A_REPORT = 10 };
enum { SELF, CPU, USER, SYSTEM, WALL, COUNT, PID, PROGRAM, PROCESS, COLUMNS };

static const double LEAST_FRACTION_TO_MENTION = 0.005;

static const struct hc_column columns[COLUMNS] = {
    [SELF] = {.title = "self"},
    [CPU] = {"CPU", .drop_order = 5},
    [USER] = {"user", .drop_order = 2},
    [SYSTEM] = {"system", .drop_order = 1},
    [WALL] = {"wall", .drop_order = 3},
    [COUNT] = {"count", .drop_order = 4},
    [PID] = {"pid", .drop_order = 4},
    [PROGRAM] = {"program", hc_text_shorten, .weight = 2, .least_width = 12},
    [PROCESS] = {"process", hc_text_shorten, .weight = 2, .least_width = 24},
};

/* With samples alone, the whole is the same as in every other view. */
static struct hc_spendings spendings_of(const struct hc_profile *profile,
                                        const struct hc_summary *summary, bool by_program)
{
    struct hc_spendings spendings =
        by_program ? hc_spendings_by_program(profile) : hc_spendings_by_process(profile);

    if (!spendings.is_counted) {
        spendings.unassigned = summary->unseen_seconds;
        spendings.whole = summary->sampled_seconds + summary->unseen_seconds;
    }
    return spendings;
}

static double fraction_of(const struct hc_spendings *spendings, double seconds)
{
    return spendings->whole > 0 ? seconds / spendings->whole : 0;
}

/* A process of which nothing is known but its name only adds to its program's count. */
static bool is_listed(const struct hc_spending *row)
{
    return !row->process || row->is_counted || !hc_weight_is_zero(row->sampled);
}

static void set_seconds(struct hc_table *table, int column, const struct hc_spendings *spendings,
                        double seconds)
{
    hc_table_set(table, column, HC_PLAIN, "%.*f s", spendings->is_counted ? 3 : 2, seconds);
}

static void add_row(struct hc_table *table, const struct hc_spendings *spendings,
                    const struct hc_spending *row)
{
    hc_table_add_row(table);
    hc_cell_marked_share(table, SELF, fraction_of(spendings, row->cpu));
    set_seconds(table, CPU, spendings, row->cpu);
    if (row->is_counted) {
        set_seconds(table, USER, spendings, row->user);
        set_seconds(table, SYSTEM, spendings, row->system);
        set_seconds(table, WALL, spendings, row->wall);
    }
    if (row->process) {
        hc_table_set(table, PID, HC_PLAIN, "%u", row->process->pid);
        hc_table_set(table, PROCESS, HC_PLAIN, "%s", row->process->command);
    } else {
        hc_table_set(table, COUNT, HC_PLAIN, "%" PRIu64, row->runs);
        hc_table_set(table, PROGRAM, HC_PLAIN, "%s", *row->program ? row->program : "(unnamed)");
    }
}

static void append_table(struct hc_printout *printout, const struct hc_spendings *spendings,
                         bool by_program, size_t most_rows)
{
    struct hc_table *table = hc_table_new(columns, COLUMNS);
    double rest = 0;
    size_t shown = 0;
    guint left_out = 0;

    for (guint i = 0; i < spendings->rows->len; i++) {
        const struct hc_spending *row = hc_spending_at(spendings, i);

        if (!is_listed(row) || (row->runs == 0 && row->cpu == 0))
            continue;
        if (shown++ < most_rows) {
            add_row(table, spendings, row);
        } else {
            rest += row->cpu;
            left_out++;
        }
    }
    if (fraction_of(spendings, spendings->unassigned) >= LEAST_FRACTION_TO_MENTION) {
        hc_table_add_row(table);
        hc_cell_marked_share(table, SELF, fraction_of(spendings, spendings->unassigned));
        set_seconds(table, CPU, spendings, spendings->unassigned);
        hc_table_set(table, by_program ? PROGRAM : PROCESS, HC_WARM, "%s",
                     spendings->is_counted ? "(unknown)" : "(unseen)");
    }
    hc_printout_take_table(printout, table);
    hc_printout_say_rest(printout, fraction_of(spendings, rest), left_out,
                         by_program ? "program" : "process", by_program ? "programs" : "processes");
}

/* Says where the figures are anything but the kernel's own for each process. */
static GArray *caveats_of(const struct hc_profile *profile, const struct hc_spendings *spendings)
{
    GArray *caveats = hc_warning_list_new();
    bool is_selected = hc_notes_have(&profile->sum.notes, HC_KEY_SELECTION);

    if (!spendings->is_counted)
        hc_warn(caveats, "sampled_processes",
                "these times are from samples, which miss short processes: %s",
                is_selected ? "the kernel's figures can be selected only by --process"
                            : "the kernel's figures for each process are not in this profile");
    else if (fraction_of(spendings, spendings->estimated) >= LEAST_FRACTION_TO_MENTION)
        hc_warn(caveats, "sampled_processes",
                "%.2f s is from samples, as a log lacks the kernel's figures for some processes; "
                "it is in no user, system or wall time",
                spendings->estimated);
    if (spendings->is_counted && is_selected)
        hc_warn(caveats, "selected_processes",
                "this table is of the %.2f s that the kernel counted for the selected processes, "
                "without the time to take them down",
                spendings->whole);
    if (spendings->is_counted && hc_notes_have(&profile->sum.notes, HC_KEY_PAUSED))
        hc_warn(caveats, "paused_processes",
                "this table, unlike the others, includes the time when sampling was paused");
    if (fraction_of(spendings, spendings->shared) >= LEAST_FRACTION_TO_MENTION)
        hc_warn(caveats, "shared_time",
                "%.3f s of the CPU time, known only for the whole run, was shared out among the "
                "processes that ended as the cost of taking them down",
                spendings->shared);
    if (spendings->is_counted &&
        fraction_of(spendings, spendings->unassigned) >= LEAST_FRACTION_TO_MENTION)
        hc_warn(caveats, "unknown_processes",
                "%.2f s of the CPU time is of no known process: the likely cause is static or "
                "setuid programs, or a cleared environment (env -i)",
                spendings->unassigned);
    return caveats;
}

void hc_processes_print(const struct hc_profile *profile, bool by_program, size_t most_rows,
                        FILE *stream)
{
    struct hc_printout printout = hc_printout_begin(profile, stream);
    struct hc_spendings spendings = spendings_of(profile, &printout.summary, by_program);
    g_autoptr(GArray) caveats = caveats_of(profile, &spendings);

    append_table(&printout, &spendings, by_program, most_rows);
    hc_warning_list_append(caveats, printout.terminal, printout.out);
    printout.needs_no_samples = spendings.is_counted && spendings.estimated == 0;
    hc_printout_end(&printout);
    hc_spendings_clear(&spendings);
}

void hc_append_programs(struct hc_printout *printout, size_t most_rows)
{
    if (printout->profile->sum.process_times->len == 0 ||
        printout->profile->sum.time != HC_TIME_CPU)
        return;

    struct hc_spendings spendings = hc_spendings_by_program(printout->profile);
    if (spendings.is_of_many) {
        append_table(printout, &spendings, true, MIN(most_rows, MOST_PROGRAMS_IN_A_REPORT));
        g_string_append_c(printout->out, '\n');
    }
    hc_spendings_clear(&spendings);
}

static void put_row(json_t *entry, const struct hc_summary *summary,
                    const struct hc_spendings *spendings, const struct hc_spending *row)
{
    double fraction = fraction_of(spendings, row->cpu);

    if (row->process) {
        hc_json_put_count(entry, "pid", row->process->pid);
        hc_json_put_text(entry, "command", row->process->command);
    }
    hc_json_put_text(entry, row->process ? "program" : "name", row->program);
    hc_json_put_count(entry, "count", row->runs);
    hc_view_put_weight(entry, row->sampled);
    hc_view_put_tally(entry, summary,
                      (struct hc_tally){.self = row->sampled, .total = row->sampled});
    /* A process's tally is promised to be that of its samples. */
    if (!row->process && row->is_counted) {
        hc_json_put_number(entry, "self", fraction);
        hc_json_put_number(entry, "total", fraction);
        hc_json_put_number(entry, "self_seconds", row->cpu);
        hc_json_put_number(entry, "total_seconds", row->cpu);
    }
    hc_json_put_number(entry, "cpu_fraction", fraction);
    hc_json_put_number(entry, "cpu_seconds", row->cpu);
    hc_json_put_number(entry, "user_seconds", row->is_counted ? row->user : NAN);
    hc_json_put_number(entry, "system_seconds", row->is_counted ? row->system : NAN);
    hc_json_put_number(entry, "shared_seconds", row->is_counted ? row->shared : NAN);
    hc_json_put_number(entry, "wall_seconds", row->is_counted ? row->wall : NAN);
}

void hc_processes_print_json(const struct hc_profile *profile, bool by_program, size_t most_rows,
                             FILE *stream)
{
    struct hc_summary summary = hc_summary_for_json(profile);
    struct hc_spendings spendings = spendings_of(profile, &summary, by_program);
    g_autoptr(GArray) caveats = caveats_of(profile, &spendings);
    json_t *report = hc_view_json(profile, &summary);
    json_t *more_warnings = hc_warning_list_json(caveats);

    json_array_extend(json_object_get(report, "warnings"), more_warnings);
    json_decref(more_warnings);
    hc_json_put_number(report, "unknown_seconds", spendings.unassigned);

    json_t *array = hc_json_put_array(report, by_program ? "programs" : "processes");
    for (guint i = 0; i < spendings.rows->len && json_array_size(array) < most_rows; i++)
        if (is_listed(hc_spending_at(&spendings, i)))
            put_row(hc_json_append_object(array), &summary, &spendings,
                    hc_spending_at(&spendings, i));
    hc_json_print(report, stream);
    hc_spendings_clear(&spendings);
}
