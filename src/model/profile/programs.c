#include "model/profile/programs.h"

#include "model/profile/tally.h"

#include <math.h>

static const double LEAST_FRACTION_OF_A_SECOND_PROGRAM = 0.05;

static double seconds(double nanoseconds)
{
    return nanoseconds / 1e9;
}

static void add_time(struct hc_process_time *sum, const struct hc_process_time *more)
{
    sum->runs += more->runs;
    sum->user_ns += more->user_ns;
    sum->system_ns += more->system_ns;
    sum->wall_ns += more->wall_ns;
    sum->end_ns += more->end_ns;
}

/* Leaves one time for each process, and one for each program of those that have none. */
static GArray *sum_times(const GArray *times)
{
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    GArray *sums = g_array_new(FALSE, FALSE, sizeof(struct hc_process_time));

    for (guint i = 0; i < times->len; i++) {
        const struct hc_process_time *time = &g_array_index(times, struct hc_process_time, i);
        void *key = time->process ? (void *)time->process : (void *)time->program;
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, key));

        if (place) {
            add_time(&g_array_index(sums, struct hc_process_time, place - 1), time);
        } else {
            g_array_append_vals(sums, time, 1);
            g_hash_table_insert(places, key, GUINT_TO_POINTER(sums->len));
        }
    }
    return sums;
}

/* A fork that only execs is given no time of its own. */
static guint64 runs_in(const struct hc_process_time *sum)
{
    return sum->process ? sum->wall_ns > 0 : sum->runs;
}

static bool is_child(const struct hc_process *process)
{
    return process->parent && process->parent->pid != process->pid;
}

/* Without the kernel's figures, any fork that went on to exec is taken to have done no more. */
static bool *find_forks_that_exec(const struct hc_catalog *catalog)
{
    bool *found = g_new0(bool, catalog->processes->len + 1);

    for (guint i = 0; i < catalog->processes->len; i++) {
        const struct hc_process *process = catalog->processes->pdata[i];
        const struct hc_process *fork = process->parent;

        if (fork && !is_child(process) && is_child(fork) && fork->command == fork->parent->command)
            found[fork->index] = true;
    }
    return found;
}

static struct hc_weight *samples_by_process(const struct hc_profile *profile)
{
    struct hc_weight *weights = g_new0(struct hc_weight, profile->catalog->processes->len + 1);

    for (guint i = 0; i < profile->sum.samples->len; i++) {
        const struct hc_sample *sample = hc_window_sample(&profile->sum, i);

        if (sample->thread)
            hc_weight_add(&weights[sample->thread->process->index], sample->weight);
    }
    return weights;
}

/* Until it is shared out, `shared` is the most that the row may get. */
static struct hc_spending counted_row(const struct hc_process_time *sum)
{
    return (struct hc_spending){
        .process = sum->process,
        .program = sum->program,
        .runs = runs_in(sum),
        .is_counted = true,
        .cpu = seconds((double)sum->user_ns + (double)sum->system_ns),
        .user = seconds((double)sum->user_ns),
        .system = seconds((double)sum->system_ns),
        .shared = seconds((double)sum->end_ns),
        .wall = seconds((double)sum->wall_ns),
    };
}

static void add_rows(struct hc_spendings *spendings, const struct hc_profile *profile)
{
    const GPtrArray *processes = profile->catalog->processes;
    g_autoptr(GArray) sums = sum_times(profile->sum.process_times);
    g_autofree struct hc_weight *sampled = samples_by_process(profile);
    g_autofree bool *only_execs = find_forks_that_exec(profile->catalog);
    g_autofree bool *is_counted = g_new0(bool, processes->len + 1);

    if (profile->sum.time != HC_TIME_CPU)
        g_array_set_size(sums, 0);

    bool lists_all = !sums->len && !hc_notes_have(&profile->sum.notes, HC_KEY_SELECTION);

    for (guint i = 0; i < sums->len; i++) {
        const struct hc_process_time *sum = &g_array_index(sums, struct hc_process_time, i);
        struct hc_spending row = counted_row(sum);

        if (sum->process) {
            row.sampled = sampled[sum->process->index];
            is_counted[sum->process->index] = true;
        }
        g_array_append_val(spendings->rows, row);
    }
    for (guint i = 0; i < processes->len; i++) {
        const struct hc_process *process = processes->pdata[i];
        struct hc_spending row = {process, process->program, !only_execs[i],
                                  .cpu = seconds((double)sampled[i].cpu_ns), .sampled = sampled[i]};

        if (!is_counted[i] && (!hc_weight_is_zero(row.sampled) || (lists_all && row.runs))) {
            g_array_append_val(spendings->rows, row);
            spendings->estimated += row.cpu;
        }
    }
    spendings->is_counted = sums->len > 0;
}

static void share_out(struct hc_spendings *spendings, const struct hc_window *run)
{
    struct hc_spending all = {0};

    for (guint i = 0; i < spendings->rows->len; i++) {
        all.cpu += hc_spending_at(spendings, i)->cpu;
        all.system += hc_spending_at(spendings, i)->system;
        all.shared += hc_spending_at(spendings, i)->shared;
    }

    double tree = seconds((double)run->user_ns + (double)run->system_ns);
    spendings->whole = run->has_kernel_times ? fmax(tree, all.cpu) : all.cpu;

    double rest = spendings->whole - all.cpu;
    spendings->shared = fmin(rest, all.shared);
    spendings->unassigned = rest - spendings->shared;

    double given = all.shared > 0 ? spendings->shared / all.shared : 0;
    double in_system = rest > 0 ? (seconds((double)run->system_ns) - all.system) / rest : 0;
    in_system = CLAMP(in_system, 0, 1);
    for (guint i = 0; i < spendings->rows->len; i++) {
        struct hc_spending *row = hc_spending_at(spendings, i);

        row->shared *= given;
        row->cpu += row->shared;
        row->wall += row->shared;
        row->user += row->shared * (1 - in_system);
        row->system += row->shared * in_system;
    }
}

static int by_falling_cpu(const void *left, const void *right)
{
    const struct hc_spending *a = left;
    const struct hc_spending *b = right;

    return (a->cpu < b->cpu) - (a->cpu > b->cpu) ?: (a->runs < b->runs) - (a->runs > b->runs);
}

struct hc_spendings hc_spendings_by_process(const struct hc_profile *profile)
{
    struct hc_spendings spendings = {.rows = g_array_new(FALSE, FALSE, sizeof(struct hc_spending))};

    add_rows(&spendings, profile);
    share_out(&spendings, &profile->sum);
    g_array_sort(spendings.rows, by_falling_cpu);
    return spendings;
}

static void add_spending(struct hc_spending *sum, const struct hc_spending *more)
{
    sum->runs += more->runs;
    sum->is_counted |= more->is_counted;
    sum->cpu += more->cpu;
    sum->user += more->user;
    sum->system += more->system;
    sum->shared += more->shared;
    sum->wall += more->wall;
    hc_weight_add(&sum->sampled, more->sampled);
}

/* Whether it began by a fork or a spawn, be it through one that only execs. */
static bool descends(const struct hc_process *process)
{
    return is_child(process) || (process->parent && is_child(process->parent));
}

struct hc_spendings hc_spendings_by_program(const struct hc_profile *profile)
{
    struct hc_spendings spendings = hc_spendings_by_process(profile);
    g_autoptr(GArray) processes = spendings.rows;
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    guint64 descendants = 0;

    spendings.rows = g_array_new(FALSE, FALSE, sizeof(struct hc_spending));
    for (guint i = 0; i < processes->len; i++) {
        const struct hc_spending *row = &g_array_index(processes, struct hc_spending, i);
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, row->program));

        if (!place) {
            g_array_append_vals(spendings.rows, &(struct hc_spending){.program = row->program}, 1);
            place = spendings.rows->len;
            g_hash_table_insert(places, (char *)row->program, GUINT_TO_POINTER(place));
        }
        add_spending(hc_spending_at(&spendings, place - 1), row);
        if (!row->process || descends(row->process))
            descendants += row->runs;
    }
    g_array_sort(spendings.rows, by_falling_cpu);

    /* A wrapper around one command is not many. */
    spendings.is_of_many =
        descendants > 1 ||
        (descendants == 1 && spendings.rows->len > 1 &&
         hc_spending_at(&spendings, 1)->cpu > LEAST_FRACTION_OF_A_SECOND_PROGRAM * spendings.whole);
    return spendings;
}

void hc_spendings_clear(struct hc_spendings *spendings)
{
    g_array_unref(spendings->rows);
}

static int by_falling_time(const void *left, const void *right)
{
    const struct hc_process_time *a = left;
    const struct hc_process_time *b = right;
    guint64 a_ns = a->user_ns + a->system_ns;
    guint64 b_ns = b->user_ns + b->system_ns;

    return (a_ns < b_ns) - (a_ns > b_ns);
}

static void sum_in_place(struct hc_window *sum)
{
    g_autoptr(GArray) times = sum->process_times;

    sum->process_times = sum_times(times);
}

static void fold_cold_programs(struct hc_profile *totals)
{
    GArray *times = totals->sum.process_times;
    guint programs = 0;

    g_array_sort(times, by_falling_time);
    for (guint i = 0; i < times->len; i++) {
        struct hc_process_time *time = &g_array_index(times, struct hc_process_time, i);

        if (!time->process && ++programs > HC_MOST_TOTALS_PROGRAMS)
            time->program = hc_catalog_text(totals->catalog, HC_NAME_OTHER_PROGRAMS);
    }
    if (programs > HC_MOST_TOTALS_PROGRAMS)
        hc_notes_add(&totals->sum.notes, HC_KEY_FOLDED,
                     "the coldest programs are one row, " HC_NAME_OTHER_PROGRAMS, 0);
}

void hc_programs_fold(struct hc_profile *totals, const struct hc_sweep *sweep)
{
    struct hc_window *sum = &totals->sum;

    sum_in_place(sum);
    for (guint i = 0; i < sum->process_times->len; i++) {
        struct hc_process_time *time =
            &g_array_index(sum->process_times, struct hc_process_time, i);

        if (time->process && !hc_sweep_is_kept(sweep, HC_PROCESSES, time->process->index)) {
            time->runs = runs_in(time);
            time->process = NULL;
        }
    }
    sum_in_place(sum);
    fold_cold_programs(totals);
    sum_in_place(sum);
}
