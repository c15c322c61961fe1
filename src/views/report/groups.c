#include "views/report/groups.h"

#include "views/display/warning_list.h"
#include "views/report/processes.h"
#include "views/shared/cells.h"
#include "views/shared/lines.h"
#include "views/shared/modules.h"
#include "views/shared/printout.h"
#include "views/shared/view_json.h"

#define NO_MODULE "[no module]"

enum {
    SELF,
    TOTAL,
    CPU,
    TIME,
    WAITS,
    TID,
    THREAD,
    PID,
    PROCESS,
    PROGRAM,
    LINE,
    FUNCTION,
    MODULE,
    COLUMNS
};

/* Each grouping fills some of these. */
static const struct hc_column columns[COLUMNS] = {
    [SELF] = {.title = "self"},
    [TOTAL] = {"total", .drop_order = 2},
    [CPU] = {"CPU", .drop_order = 2},
    [TIME] = {"time", .drop_order = 2},
    [WAITS] = HC_WAITS_COLUMN,
    [TID] = {.title = "tid"},
    [THREAD] = {"thread", hc_text_shorten, .weight = 2, .least_width = 15},
    [PID] = {"pid", .drop_order = 3},
    [PROCESS] = {"process", hc_text_shorten, .weight = 2, .least_width = 12},
    [PROGRAM] = {"program", hc_text_shorten, .weight = 2, .least_width = 12},
    [LINE] = {"line", hc_text_shorten, .weight = 2, .least_width = 20},
    [FUNCTION] = {"function", hc_function_name_shorten, .weight = 3, .least_width = 16,
                  .drop_order = 3},
    [MODULE] = {"module", hc_text_shorten, .weight = 1, .least_width = 12},
};

struct group {
    struct hc_tally tally;
    union {
        struct hc_line line;
        struct {
            const char *name, *path;
        } module;
        const struct hc_thread *thread;
        const struct hc_process *process;
        const char *program;
    };
};

static void find_lines(const struct hc_profile *profile, GArray *groups)
{
    g_autoptr(GArray) lines = hc_lines_of(profile, NULL);

    for (guint i = 0; i < lines->len; i++) {
        struct hc_line line = g_array_index(lines, struct hc_line, i);

        g_array_append_vals(groups, &(struct group){line.tally, .line = line}, 1);
    }
}

static void describe_line(struct hc_table *table, const struct group *group)
{
    const struct hc_line *line = &group->line;
    g_autofree char *file = line->function->is_script
                                ? g_strdup(hc_script_file(line->function))
                                : g_path_get_basename(*line->file ? line->file : "?");

    if (line->number)
        hc_table_set(table, LINE, HC_PLAIN, "%s:%u", file, line->number);
    else
        hc_table_set(table, LINE, HC_FAINT, "(no line)");
    hc_cell_function(table, FUNCTION, line->function);
}

static void put_line(json_t *entry, const struct group *group)
{
    hc_view_put_identity(entry, group->line.function);
    hc_json_put_text(entry, "file", group->line.file);
    hc_json_put_count(entry, "line", group->line.number);
}

/* Builds of one module, as merged logs may hold, are one group. So is each file of Python's. */
static void find_modules(const struct hc_profile *profile, GArray *groups)
{
    const struct hc_catalog *catalog = profile->catalog;
    g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) by_file = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(struct group));
    g_autofree guint *module_of = g_new(guint, catalog->nodes->len);
    guint none = catalog->modules->len;

    for (guint i = 0; i < catalog->modules->len; i++) {
        const struct hc_module *module = catalog->modules->pdata[i];

        g_hash_table_insert(by_name, (char *)module->name, GUINT_TO_POINTER(i));
        g_array_append_vals(all, &(struct group){.module = {module->name, module->path}}, 1);
    }
    g_array_append_vals(all, &(struct group){.module = {NO_MODULE, ""}}, 1);
    for (guint i = 0; i < catalog->nodes->len; i++) {
        const struct hc_object *object = ((const struct hc_node *)catalog->nodes->pdata[i])->object;
        bool has_file = object->is_script && *object->file;

        if (has_file && !g_hash_table_contains(by_file, object->file)) {
            g_hash_table_insert(by_file, (char *)object->file, GUINT_TO_POINTER(all->len));
            g_array_append_vals(
                all, &(struct group){.module = {hc_script_file(object), object->file}}, 1);
        }
        if (has_file)
            module_of[i] = GPOINTER_TO_UINT(g_hash_table_lookup(by_file, object->file));
        else if (object->module)
            module_of[i] = GPOINTER_TO_UINT(g_hash_table_lookup(by_name, object->module->name));
        else
            module_of[i] = none;
    }

    g_autofree struct hc_tally *tallies = hc_tally_groups(profile, module_of, all->len);
    for (guint i = 0; i < all->len; i++) {
        struct group group = g_array_index(all, struct group, i);

        group.tally = tallies[i];
        if (!hc_weight_is_zero(group.tally.total))
            g_array_append_val(groups, group);
    }
}

static void describe_module(struct hc_table *table, const struct group *group)
{
    hc_table_set(table, MODULE, HC_PLAIN, "%s", group->module.name);
}

static void put_module(json_t *entry, const struct group *group)
{
    hc_json_put_text(entry, "name", group->module.name);
    hc_json_put_text(entry, "path", group->module.path);
}

static void find_threads(const struct hc_profile *profile, GArray *groups)
{
    g_autofree struct hc_weight *weights = hc_tally_threads(profile);
    g_autofree struct hc_waited *waited = hc_tally_waited_by_thread(profile);

    for (guint i = 0; i < profile->catalog->threads->len; i++) {
        struct group group = {{weights[i], weights[i], waited[i]},
                              .thread = profile->catalog->threads->pdata[i]};

        if (!hc_weight_is_zero(weights[i]))
            g_array_append_val(groups, group);
    }
}

static void find_processes(const struct hc_profile *profile, GArray *groups)
{
    g_autofree struct hc_weight *weights = hc_tally_processes(profile);
    g_autofree struct hc_waited *waited = hc_tally_waited_by_process(profile);

    for (guint i = 0; i < profile->catalog->processes->len; i++) {
        struct group group = {{weights[i], weights[i], waited[i]},
                              .process = profile->catalog->processes->pdata[i]};

        if (!hc_weight_is_zero(weights[i]))
            g_array_append_val(groups, group);
    }
}

static void describe_process(struct hc_table *table, const struct group *group)
{
    hc_table_set(table, PID, HC_PLAIN, "%u", group->process->pid);
    hc_table_set(table, PROCESS, HC_PLAIN, "%s", group->process->command);
}

static void put_process(json_t *entry, const struct group *group)
{
    hc_json_put_count(entry, "pid", group->process->pid);
    hc_json_put_text(entry, "command", group->process->command);
}

static void find_programs(const struct hc_profile *profile, GArray *groups)
{
    g_autoptr(GArray) processes = g_array_new(FALSE, FALSE, sizeof(struct group));
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);

    find_processes(profile, processes);
    for (guint i = 0; i < processes->len; i++) {
        const struct group *more = &g_array_index(processes, struct group, i);
        const char *program = more->process->program;

        if (!g_hash_table_contains(places, program)) {
            g_hash_table_insert(places, (char *)program, GUINT_TO_POINTER(groups->len));
            g_array_append_vals(groups, &(struct group){.program = program}, 1);
        }

        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, program));
        struct hc_tally *sum = &g_array_index(groups, struct group, place).tally;
        hc_weight_add(&sum->self, more->tally.self);
        sum->total = sum->self;
        for (int kind = 0; kind < HC_WAIT_KINDS; kind++)
            sum->waited.ns[kind] += more->tally.waited.ns[kind];
    }
}

static void describe_program(struct hc_table *table, const struct group *group)
{
    hc_table_set(table, PROGRAM, HC_PLAIN, "%s", group->program);
}

static void put_program(json_t *entry, const struct group *group)
{
    hc_json_put_text(entry, "name", group->program);
}

static void describe_thread(struct hc_table *table, const struct group *group)
{
    hc_table_set(table, TID, HC_PLAIN, "%u", group->thread->tid);
    hc_table_set(table, THREAD, HC_PLAIN, "%s", group->thread->name);
    describe_process(table, &(struct group){.process = group->thread->process});
}

static void put_thread(json_t *entry, const struct group *group)
{
    hc_json_put_count(entry, "tid", group->thread->tid);
    hc_json_put_text(entry, "name", group->thread->name);
    put_process(entry, &(struct group){.process = group->thread->process});
}

static const struct grouping {
    const char *one;
    const char *many;
    void (*find)(const struct hc_profile *profile, GArray *groups);
    void (*describe)(struct hc_table *table, const struct group *group);
    void (*put)(json_t *entry, const struct group *group);
    int name_column;
    bool has_callees; /* so that its total is more than its own time */
} groupings[HC_GROUPINGS] = {
    [HC_BY_LINE] = {"line", "lines", find_lines, describe_line, put_line, LINE, true},
    [HC_BY_MODULE] = {"module", "modules", find_modules, describe_module, put_module, MODULE, true},
    [HC_BY_THREAD] = {"thread", "threads", find_threads, describe_thread, put_thread, THREAD,
                      false},
    [HC_BY_PROCESS] = {"process", "processes", find_processes, describe_process, put_process,
                       PROCESS, false},
    [HC_BY_PROGRAM] = {"program", "programs", find_programs, describe_program, put_program, PROGRAM,
                       false},
};

const char *hc_grouping_name(enum hc_grouping grouping)
{
    return groupings[grouping].one;
}

static int by_falling_time(const void *left, const void *right)
{
    const struct group *a = left;
    const struct group *b = right;

    return hc_weight_compare(a->tally.self, b->tally.self)
               ?: hc_weight_compare(a->tally.total, b->tally.total);
}

static GArray *groups_of(const struct hc_profile *profile, const struct grouping *by)
{
    GArray *groups = g_array_new(FALSE, FALSE, sizeof(struct group));

    by->find(profile, groups);
    g_array_sort(groups, by_falling_time);
    return groups;
}

static void add_group(struct hc_table *table, const struct hc_summary *summary,
                      const struct grouping *by, const struct group *group)
{
    hc_table_add_row(table);
    hc_cell_marked_share(table, SELF, hc_summary_share(summary, group->tally.self));
    if (by->has_callees)
        hc_cell_share(table, TOTAL, hc_summary_share(summary, group->tally.total));
    else
        hc_cell_seconds(table, summary->time == HC_TIME_CPU ? CPU : TIME, group->tally.self.cpu_ns);
    hc_cell_waits(table, WAITS, &group->tally);
    by->describe(table, group);
}

/* The kernel counts each process's CPU time. Its waits are known only from samples. */
static bool kernel_has_figures(const struct hc_profile *profile, enum hc_grouping grouping)
{
    return profile->sum.time == HC_TIME_CPU &&
           (grouping == HC_BY_PROCESS || grouping == HC_BY_PROGRAM);
}

void hc_groups_print(const struct hc_profile *profile, enum hc_grouping grouping, size_t most_rows,
                     FILE *stream)
{
    if (kernel_has_figures(profile, grouping)) {
        hc_processes_print(profile, grouping == HC_BY_PROGRAM, most_rows, stream);
        return;
    }

    const struct grouping *by = &groupings[grouping];
    g_autoptr(GArray) groups = groups_of(profile, by);
    struct hc_printout printout = hc_printout_begin(profile, stream);
    struct hc_table *table = hc_table_new(columns, COLUMNS);
    struct hc_weight rest = {0};
    guint left_out = 0;
    bool lacks_lines = false;

    for (guint i = 0; i < groups->len; i++) {
        const struct group *group = &g_array_index(groups, struct group, i);

        if (i < most_rows) {
            add_group(table, &printout.summary, by, group);
            lacks_lines |= grouping == HC_BY_LINE && !group->line.number && !*group->line.file &&
                           group->tally.self.cpu_ns > 0;
        } else if (group->tally.self.cpu_ns > 0) {
            hc_weight_add(&rest, group->tally.self);
            left_out++;
        }
    }
    hc_printout_add_unseen(&printout, table, SELF, by->name_column);
    hc_printout_take_table(&printout, table);
    hc_printout_say_rest(&printout, hc_summary_share(&printout.summary, rest), left_out, by->one,
                         by->many);
    if (lacks_lines)
        hc_printout_say(&printout, HC_WARM, HC_NOTE_LABEL,
                        "some code has no lines: " HC_HOW_TO_GET_LINES);
    hc_printout_end(&printout);
}

void hc_groups_print_json(const struct hc_profile *profile, enum hc_grouping grouping,
                          size_t most_rows, FILE *stream)
{
    if (kernel_has_figures(profile, grouping)) {
        hc_processes_print_json(profile, grouping == HC_BY_PROGRAM, most_rows, stream);
        return;
    }

    const struct grouping *by = &groupings[grouping];
    g_autoptr(GArray) groups = groups_of(profile, by);
    struct hc_summary summary = hc_summary_for_json(profile);
    json_t *report = hc_view_json(profile, &summary);
    json_t *array = hc_json_put_array(report, by->many);

    for (guint i = 0; i < MIN(groups->len, most_rows); i++) {
        const struct group *group = &g_array_index(groups, struct group, i);
        json_t *entry = hc_json_append_object(array);

        by->put(entry, group);
        hc_view_put_weight(entry, group->tally.self);
        hc_view_put_tally(entry, &summary, group->tally);
    }
    hc_json_print(report, stream);
}
