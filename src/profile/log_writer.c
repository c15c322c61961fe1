/* log_writer.c - finds what is new in a profile, and writes each thing before any that names it. */
#include "profile/log_writer.h"

#include "jitlog/writer.h"
#include "profile/code_traces.h"
#include "profile/snapshot.h"

#include <math.h>
#include <string.h>
#include <sys/utsname.h>

struct hc_log_writer {
    const struct hc_profile *profile;
    struct hc_emitter emitter;
    struct hc_running_tally *running_tally;

    /* How much of each array is in the log. */
    guint modules, sites, fingerprints, nodes, processes, threads;
    guint triggers, setting_changes, renamed_threads, named_nodes, freed_compiles;
    guint64 rows; /* counting those compacted away */
    GArray *compile_ids;
    GHashTable *site_by_file; /* the first in each file: the others refer to it for the path */

    /* What the log last said of the things that change. */
    GArray *loss_counts;
    GArray *note_counts;
    struct hc_run run;
};

static void write_meta_number(struct hc_emitter *emitter, const char *key, guint64 value)
{
    hc_emit_journal(emitter, "events");
    hc_arg_text(emitter, key);
    hc_arg_number(emitter, value);
    hc_emit(emitter, HC_OP_META);
}

static void write_setting(struct hc_emitter *emitter, struct hc_setting_change change)
{
    hc_emit_journal(emitter, "events");
    hc_arg_text(emitter, hc_settings[change.id].name);
    hc_arg_real(emitter, change.value);
    hc_arg_option(emitter, "time", change.time_ns);
    hc_emit(emitter, HC_OP_META);
}

static void write_start(struct hc_log_writer *writer)
{
    struct hc_emitter *emitter = &writer->emitter;
    struct utsname system = {0};
    uname(&system);
    hc_jitlog_header(emitter->out, system.machine);
    hc_jitlog_resop_meta(emitter->out, hc_op_names, HC_OPS);
    /* With no source in the log, upload tools would read each object's file as Python. */
    hc_jitlog_source_code(emitter->out, "(hotcharge)", &(struct hc_source_code_line){1, 0, "#"}, 1);

    write_meta_number(emitter, "format", HC_LOG_FORMAT);
    for (int id = 0; id < HC_NUMERIC_SETTINGS; id++)
        write_setting(emitter, (struct hc_setting_change){0, id, hc_settings[id].initial});
    writer->rows = writer->profile->rows_compacted_away;
}

static void write_meta_changes(struct hc_log_writer *writer)
{
    struct hc_emitter *emitter = &writer->emitter;
    const struct hc_profile *profile = writer->profile;
    if (profile->run.period_ns != writer->run.period_ns)
        write_meta_number(emitter, "period_ns", profile->run.period_ns);
    if (profile->run.command != writer->run.command) {
        hc_emit_journal(emitter, "events");
        hc_arg_text(emitter, "command");
        hc_arg_text(emitter, profile->run.command);
        hc_emit(emitter, HC_OP_META);
    }
    while (writer->setting_changes < profile->setting_changes->len)
        write_setting(emitter, g_array_index(profile->setting_changes, struct hc_setting_change,
                                             writer->setting_changes++));
}

typedef void (*write_fn)(struct hc_log_writer *writer, const void *item);

static void write_new(struct hc_log_writer *writer, const char *journal, const GPtrArray *items,
                      guint *written, write_fn write_item)
{
    while (*written < items->len) {
        hc_emit_journal(&writer->emitter, journal);
        write_item(writer, items->pdata[(*written)++]);
    }
}

static void write_module(struct hc_log_writer *writer, const void *item)
{
    const struct hc_module *module = item;
    hc_arg_number(&writer->emitter, module->index + 1);
    hc_arg_text(&writer->emitter, module->name);
    hc_arg_text(&writer->emitter, module->path);
    hc_arg_text(&writer->emitter, module->build_id);
    hc_emit(&writer->emitter, HC_OP_MODULE);
}

static void write_fingerprint(struct hc_log_writer *writer, const void *item)
{
    const struct hc_fingerprint *fingerprint = item;
    hc_arg_text(&writer->emitter, fingerprint->path);
    hc_arg_number(&writer->emitter, fingerprint->size);
    hc_arg_number(&writer->emitter, fingerprint->mtime_ns);
    hc_arg_text(&writer->emitter, fingerprint->sha256);
    hc_emit(&writer->emitter, HC_OP_FINGERPRINT);
}

static void write_site(struct hc_log_writer *writer, const void *item)
{
    const struct hc_site *site = item;
    guint file = GPOINTER_TO_UINT(g_hash_table_lookup(writer->site_by_file, site->file));
    if (!file && strlen(site->file) < PATH_MAX)
        g_hash_table_insert(writer->site_by_file, (char *)site->file,
                            GUINT_TO_POINTER(site->index + 1));
    hc_arg_number(&writer->emitter, site->index + 1);
    hc_arg_number(&writer->emitter, site->outer ? site->outer->index + 1 : 0);
    hc_arg_text(&writer->emitter, site->inlined);
    hc_arg_text(&writer->emitter, file ? "" : site->file);
    hc_arg_number(&writer->emitter, site->line);
    hc_arg_option(&writer->emitter, "file_of", file);
    hc_emit(&writer->emitter, HC_OP_SITE);
}

static void write_node(struct hc_log_writer *writer, const void *item)
{
    const struct hc_node *node = item;
    struct hc_emitter *emitter = &writer->emitter;
    hc_arg_number(emitter, node->index + 1);
    hc_arg_number(emitter, node->parent ? node->parent->index + 1 : 0);
    hc_arg_number(emitter, hc_object_id(emitter, node->object));
    hc_arg_number(emitter, node->line);
    hc_arg_option(emitter, "site", node->site ? node->site->index + 1 : 0);
    hc_arg_option(emitter, "provisional", node->provisional);
    if (!node->parent && node->end != HC_STACK_WHOLE) {
        hc_arg_key(emitter, "cut");
        hc_arg_text(emitter, hc_stack_end_names[node->end]);
    }
    hc_emit(emitter, HC_OP_NODE);
}

static void write_node_object(struct hc_log_writer *writer, const void *item)
{
    const struct hc_node *node = item;
    hc_arg_number(&writer->emitter, node->index + 1);
    hc_arg_number(&writer->emitter, hc_object_id(&writer->emitter, node->object));
    hc_emit(&writer->emitter, HC_OP_NODE_OBJECT);
}

static void write_process(struct hc_log_writer *writer, const void *item)
{
    const struct hc_process *process = item;
    hc_arg_number(&writer->emitter, process->index + 1);
    hc_arg_number(&writer->emitter, process->parent ? process->parent->index + 1 : 0);
    hc_arg_number(&writer->emitter, process->pid);
    hc_arg_text(&writer->emitter, process->command);
    hc_emit(&writer->emitter, HC_OP_PROCESS);
}

static void write_thread(struct hc_log_writer *writer, const void *item)
{
    const struct hc_thread *thread = item;
    hc_arg_number(&writer->emitter, thread->index + 1);
    hc_arg_number(&writer->emitter, thread->process->index + 1);
    hc_arg_number(&writer->emitter, thread->tid);
    hc_arg_text(&writer->emitter, thread->name);
    hc_emit(&writer->emitter, HC_OP_THREAD);
}

static void write_thread_name(struct hc_log_writer *writer, const void *item)
{
    const struct hc_thread *thread = item;
    hc_arg_number(&writer->emitter, thread->index + 1);
    hc_arg_text(&writer->emitter, thread->name);
    hc_emit(&writer->emitter, HC_OP_THREAD_NAME);
}

static guint64 compile_id(const struct hc_log_writer *writer, const struct hc_compile *compile)
{
    return compile ? g_array_index(writer->compile_ids, guint64, compile->index) : 0;
}

static void write_freed(struct hc_log_writer *writer, const void *item)
{
    const struct hc_compile *compile = item;
    hc_arg_number(&writer->emitter, compile->freed_ns);
    hc_arg_number(&writer->emitter, compile_id(writer, compile));
    hc_emit(&writer->emitter, HC_OP_FREED);
}

static void write_traces(struct hc_log_writer *writer)
{
    const struct hc_profile *profile = writer->profile;
    for (guint i = writer->emitter.object_ids->len; i < profile->objects->len; i++)
        hc_emit_object(&writer->emitter, profile->objects->pdata[i]);
    for (guint i = writer->compile_ids->len; i < profile->compiles->len; i++) {
        const struct hc_compile *compile = profile->compiles->pdata[i];
        guint64 id =
            hc_emit_compile(&writer->emitter, compile, compile_id(writer, compile->replaces));
        g_array_append_val(writer->compile_ids, id);
    }
}

static int by_object(gconstpointer one, gconstpointer other)
{
    guint first = ((const struct hc_row *)one)->node->object->index;
    guint second = ((const struct hc_row *)other)->node->object->index;
    return (first > second) - (first < second);
}

/* The stock viewer ranks traces by these, and so shows the flat profile. */
static void write_counters(struct hc_emitter *emitter, GArray *rows)
{
    g_array_sort(rows, by_object);
    for (guint i = 0; i < rows->len; i++) {
        struct hc_row *row = &g_array_index(rows, struct hc_row, i);
        if (i + 1 < rows->len && by_object(row, row + 1) == 0)
            hc_weight_add(&row[1].weight, row->weight);
        else
            hc_jitlog_counter(emitter->out, hc_object_id(emitter, row->node->object), 'e',
                              row->weight.count);
    }
}

static void write_rows(struct hc_log_writer *writer)
{
    struct hc_emitter *emitter = &writer->emitter;
    const struct hc_profile *profile = writer->profile;
    g_autoptr(GArray) rows =
        hc_profile_sum_rows(profile, writer->rows - profile->rows_compacted_away);
    writer->rows = profile->rows_compacted_away + profile->rows->len;

    for (guint i = 0; i < rows->len; i++) {
        const struct hc_row *row = &g_array_index(rows, struct hc_row, i);
        hc_arg_number(emitter, row->node->index + 1);
        hc_arg_number(emitter, row->weight.count);
        hc_arg_number(emitter, row->thread->index + 1);
        hc_arg_number(emitter, row->weight.cpu_ns);
        hc_emit(emitter, HC_OP_SAMPLES);
    }
    hc_running_tally_add(writer->running_tally, profile, rows);
    write_counters(emitter, rows);
}

static void write_stacks(struct hc_log_writer *writer)
{
    const struct hc_profile *profile = writer->profile;
    hc_emit_journal(&writer->emitter, "stacks");
    hc_arg_number(&writer->emitter, profile->run.wall_ns);
    hc_emit(&writer->emitter, HC_OP_TICK);

    write_new(writer, "stacks", profile->fingerprints, &writer->fingerprints, write_fingerprint);
    write_new(writer, "stacks", profile->sites, &writer->sites, write_site);
    write_new(writer, "stacks", profile->nodes, &writer->nodes, write_node);
    write_new(writer, "stacks", profile->named_nodes, &writer->named_nodes, write_node_object);
    write_new(writer, "stacks", profile->processes, &writer->processes, write_process);
    write_new(writer, "stacks", profile->threads, &writer->threads, write_thread);
    write_new(writer, "stacks", profile->renamed_threads, &writer->renamed_threads,
              write_thread_name);
    write_rows(writer);

    if (profile->run.has_kernel_times &&
        (!writer->run.has_kernel_times || profile->run.user_ns != writer->run.user_ns ||
         profile->run.system_ns != writer->run.system_ns)) {
        hc_arg_number(&writer->emitter, profile->run.user_ns);
        hc_arg_number(&writer->emitter, profile->run.system_ns);
        hc_emit(&writer->emitter, HC_OP_CPU);
    }
}

static void write_trigger(struct hc_emitter *emitter, const struct hc_trigger *trigger)
{
    hc_emit_journal(emitter, "events");
    hc_arg_number(emitter, trigger->time_ns);
    hc_arg_number(emitter, hc_object_id(emitter, trigger->object));
    hc_arg_text(emitter, trigger->object->name);
    hc_arg_real(emitter, trigger->charge);
    if (!isnan(trigger->share)) {
        hc_arg_key(emitter, "share");
        hc_arg_real(emitter, trigger->share);
    }
    hc_arg_option(emitter, "process", trigger->process ? trigger->process->index + 1 : 0);
    hc_emit(emitter, HC_OP_TRIGGER);
}

/* If count number `i` is new or has risen, begins an op with the rise as its first argument. */
static bool begin_op_if_risen(struct hc_emitter *emitter, GArray *written, guint i, guint64 count)
{
    if (i == written->len)
        g_array_set_size(written, i + 1);
    else if (count <= g_array_index(written, guint64, i))
        return false;
    hc_emit_journal(emitter, "events");
    hc_arg_number(emitter, count - g_array_index(written, guint64, i));
    g_array_index(written, guint64, i) = count;
    return true;
}

static void write_events(struct hc_log_writer *writer)
{
    struct hc_emitter *emitter = &writer->emitter;
    const struct hc_profile *profile = writer->profile;
    while (writer->triggers < profile->triggers->len)
        write_trigger(emitter,
                      &g_array_index(profile->triggers, struct hc_trigger, writer->triggers++));
    write_new(writer, "events", profile->freed_compiles, &writer->freed_compiles, write_freed);

    for (guint i = 0; i < profile->losses->len; i++) {
        const struct hc_loss *loss = profile->losses->pdata[i];
        if (begin_op_if_risen(emitter, writer->loss_counts, i, loss->count)) {
            hc_arg_text(emitter, loss->cause);
            hc_emit(emitter, HC_OP_LOST);
        }
    }
    for (guint i = 0; i < profile->notes->len; i++) {
        const struct hc_run_note *note = profile->notes->pdata[i];
        if (begin_op_if_risen(emitter, writer->note_counts, i, note->count)) {
            hc_arg_text(emitter, note->key);
            hc_arg_text(emitter, note->detail);
            hc_emit(emitter, HC_OP_NOTE);
        }
    }
}

void hc_log_writer_flush(struct hc_log_writer *writer, enum hc_flush what, GByteArray *out)
{
    struct hc_emitter *emitter = &writer->emitter;
    const struct hc_profile *profile = writer->profile;
    emitter->out = out;
    if (emitter->trace == 0)
        write_start(writer);
    write_meta_changes(writer);
    write_new(writer, "events", profile->modules, &writer->modules, write_module);
    write_traces(writer);
    write_stacks(writer);
    write_events(writer);
    writer->run = profile->run;
    if (what == HC_FLUSH_NEWS)
        return;

    if (what == HC_FLUSH_FINAL)
        hc_emit_full_snapshot(emitter, profile);
    else
        hc_emit_interim_snapshot(emitter, profile, writer->running_tally);
    /* A snapshot counts only once another trace has started. */
    bool ends = what == HC_FLUSH_FINAL && profile->run.ended;
    hc_emit_journal(emitter, ends ? "events" : "stacks");
    if (ends) {
        hc_arg_number(emitter, profile->run.wall_ns);
        hc_emit(emitter, HC_OP_END);
    }
}

static GArray *new_numbers(void)
{
    return g_array_new(FALSE, TRUE, sizeof(guint64));
}

struct hc_log_writer *hc_log_writer_new(const struct hc_profile *profile)
{
    struct hc_log_writer writer = {
        .profile = profile,
        .emitter = {.text = g_string_new("?"), .object_ids = new_numbers()},
        .running_tally = hc_running_tally_new(),
        .compile_ids = new_numbers(),
        .site_by_file = g_hash_table_new(NULL, NULL),
        .loss_counts = new_numbers(),
        .note_counts = new_numbers(),
    };
    return g_memdup2(&writer, sizeof writer);
}

void hc_log_writer_free(struct hc_log_writer *writer)
{
    if (!writer)
        return;
    g_string_free(writer->emitter.text, TRUE);
    g_array_unref(writer->emitter.object_ids);
    hc_running_tally_free(writer->running_tally);
    g_array_unref(writer->compile_ids);
    g_hash_table_unref(writer->site_by_file);
    g_array_unref(writer->loss_counts);
    g_array_unref(writer->note_counts);
    g_free(writer);
}
