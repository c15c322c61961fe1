#include "model/profile/log_writer.h"

#include "model/jitlog/writer.h"
#include "model/profile/definitions.h"
#include "model/profile/log_waits.h"
#include "model/profile/sample_addresses.h"
#include "model/profile/snapshot.h"

#include <math.h>
#include <sys/utsname.h>

enum { MOST_SAMPLES_AN_OP = 4096 };

struct hc_log_writer {
    struct hc_catalog *catalog;
    guint64 series;
    struct hc_emitter emitter;
    struct hc_definitions definitions;
    struct hc_log_tally tally;

    /* What the log has said so far. */
    const char *command;
    guint64 period_ns;
    gint64 user_ns;
    gint64 system_ns;
    bool has_kernel_times;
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
    hc_arg_option(emitter, "time", hc_log_time(emitter, change.time_ns));
    hc_emit(emitter, HC_OP_META);
}

static double setting_at_start(const struct hc_window *window, enum hc_setting_id id)
{
    for (guint i = 0; i < window->setting_changes->len; i++) {
        struct hc_setting_change change =
            g_array_index(window->setting_changes, struct hc_setting_change, i);
        if (change.id == id)
            return change.previous;
    }
    return window->settings[id];
}

static void write_start(struct hc_log_writer *writer, const struct hc_window *window)
{
    struct hc_emitter *emitter = &writer->emitter;
    struct utsname system = {0};
    uname(&system);
    emitter->start_ns = window->start_ns;
    hc_jitlog_header(emitter->out, system.machine);
    hc_jitlog_resop_meta(emitter->out, hc_op_names, HC_OPS);
    /* With no source in the log, upload tools would read each object's file as Python. */
    hc_jitlog_source_code(emitter->out, "(hotcharge)", &(struct hc_source_code_line){1, 0, "#"}, 1);

    write_meta_number(emitter, "format", HC_LOG_FORMAT);
    if (writer->series) {
        write_meta_number(emitter, "series", writer->series);
        write_meta_number(emitter, "start_ns", window->start_ns);
    }
    for (int id = 0; id < HC_NUMERIC_SETTINGS; id++)
        write_setting(emitter,
                      (struct hc_setting_change){.id = id, .value = setting_at_start(window, id)});
}

static void write_meta_changes(struct hc_log_writer *writer, const struct hc_window *window)
{
    struct hc_emitter *emitter = &writer->emitter;
    if (window->period_ns != writer->period_ns)
        write_meta_number(emitter, "period_ns", window->period_ns);
    if (window->command != writer->command) {
        hc_emit_journal(emitter, "events");
        hc_arg_text(emitter, "command");
        hc_arg_text(emitter, window->command);
        hc_emit(emitter, HC_OP_META);
    }
    writer->period_ns = window->period_ns;
    writer->command = window->command;
    for (guint i = 0; i < window->setting_changes->len; i++)
        write_setting(emitter, g_array_index(window->setting_changes, struct hc_setting_change, i));
}

static void write_new_names(struct hc_log_writer *writer, const struct hc_window *window)
{
    struct hc_emitter *emitter = &writer->emitter;
    for (guint i = 0; i < window->named_nodes->len; i++) {
        const struct hc_node *node = window->named_nodes->pdata[i];
        if (hc_id_of(emitter, HC_NODES, node)) {
            hc_arg_number(emitter, hc_id_of(emitter, HC_NODES, node));
            hc_arg_number(emitter, hc_object_id(emitter, node->object));
            hc_emit(emitter, HC_OP_NODE_OBJECT);
        }
    }
    for (guint i = 0; i < window->renamed_threads->len; i++) {
        const struct hc_thread *thread = window->renamed_threads->pdata[i];
        if (hc_id_of(emitter, HC_THREADS, thread)) {
            hc_arg_number(emitter, hc_id_of(emitter, HC_THREADS, thread));
            hc_arg_text(emitter, thread->name);
            hc_emit(emitter, HC_OP_THREAD_NAME);
        }
    }
}

/* The samples have one node and thread. Returns them as one. */
static struct hc_sample write_group(struct hc_emitter *emitter, const struct hc_sample *samples,
                                    guint count, guint64 flush_ns)
{
    const struct hc_weight usual = samples[count - 1].weight;
    struct hc_sample sum = {.node = samples->node};
    for (guint i = 0; i < count; i++)
        hc_weight_add(&sum.weight, samples[i].weight);

    hc_arg_number(emitter, hc_id_of(emitter, HC_NODES, sum.node));
    hc_arg_number(emitter, sum.weight.count);
    hc_arg_number(emitter, hc_id_of(emitter, HC_THREADS, samples->thread));
    hc_arg_number(emitter, sum.weight.cpu_ns);
    hc_arg_key(emitter, "ago");
    for (guint i = 0; i < count; i++) {
        struct hc_weight weight = samples[i].weight;
        guint64 ago_us = (flush_ns - MIN(samples[i].time_ns, flush_ns)) / 1000;
        if (i == 0)
            hc_arg_number(emitter, ago_us);
        else
            hc_arg_extend(emitter, ' ', ago_us);
        if (weight.count != usual.count || weight.cpu_ns != usual.cpu_ns) {
            hc_arg_extend(emitter, ':', weight.count);
            hc_arg_extend(emitter, ':', weight.cpu_ns);
        }
    }
    hc_arg_sample_addresses(emitter, samples, count);
    hc_emit(emitter, HC_OP_SAMPLES);
    return sum;
}

static int by_object(gconstpointer one, gconstpointer other)
{
    guint first = ((const struct hc_sample *)one)->node->object->index;
    guint second = ((const struct hc_sample *)other)->node->object->index;
    return (first > second) - (first < second);
}

/* The stock viewer ranks traces by these, and so shows the flat profile. */
static void write_counters(struct hc_emitter *emitter, GArray *sums)
{
    g_array_sort(sums, by_object);
    for (guint i = 0; i < sums->len; i++) {
        struct hc_sample *sum = &g_array_index(sums, struct hc_sample, i);
        if (i + 1 < sums->len && by_object(sum, sum + 1) == 0)
            hc_weight_add(&sum[1].weight, sum->weight);
        else
            hc_jitlog_counter(emitter->out, hc_object_id(emitter, sum->node->object), 'e',
                              sum->weight.count);
    }
}

static void write_samples(struct hc_log_writer *writer, const struct hc_window *window)
{
    g_autoptr(GArray) grouped = hc_window_group_samples(window);
    g_autoptr(GArray) sums = g_array_new(FALSE, FALSE, sizeof(struct hc_sample));
    const struct hc_sample *samples = (const void *)grouped->data;

    for (guint first = 0, count = 0; first < grouped->len; first += count) {
        for (count = 1; first + count < grouped->len && count < MOST_SAMPLES_AN_OP &&
                        hc_samples_are_one_group(&samples[first], &samples[first + count]);)
            count++;
        struct hc_sample sum =
            write_group(&writer->emitter, &samples[first], count, hc_window_end_ns(window));
        hc_log_tally_add(&writer->tally, writer->catalog, &sum);
        g_array_append_val(sums, sum);
    }
    write_counters(&writer->emitter, sums);
}

static void write_cpu(struct hc_log_writer *writer, const struct hc_window *window)
{
    writer->user_ns += window->user_ns;
    writer->system_ns += window->system_ns;
    if (window->has_kernel_times &&
        (!writer->has_kernel_times || window->user_ns || window->system_ns)) {
        hc_arg_number(&writer->emitter, MAX(writer->user_ns, 0));
        hc_arg_number(&writer->emitter, MAX(writer->system_ns, 0));
        hc_emit(&writer->emitter, HC_OP_CPU);
    }
    writer->has_kernel_times = window->has_kernel_times;
}

static void write_process_time(struct hc_emitter *emitter, const struct hc_process_time *time)
{
    hc_arg_number(emitter, hc_id_of(emitter, HC_PROCESSES, time->process));
    hc_arg_number(emitter, time->user_ns);
    hc_arg_number(emitter, time->system_ns);
    hc_arg_number(emitter, time->wall_ns);
    hc_arg_option(emitter, "end_ns", time->end_ns);
    if (!time->process) {
        hc_arg_option(emitter, "runs", time->runs);
        hc_arg_key(emitter, "program");
        hc_arg_text(emitter, time->program);
    }
    hc_emit(emitter, HC_OP_PROCESS_TIME);
}

static void write_trigger(struct hc_emitter *emitter, const struct hc_trigger *trigger)
{
    hc_emit_journal(emitter, "events");
    hc_arg_number(emitter, hc_log_time(emitter, trigger->time_ns));
    hc_arg_number(emitter, hc_object_id(emitter, trigger->object));
    hc_arg_text(emitter, trigger->object->name);
    hc_arg_real(emitter, trigger->charge);
    if (!isnan(trigger->share)) {
        hc_arg_key(emitter, "share");
        hc_arg_real(emitter, trigger->share);
    }
    hc_arg_option(emitter, "process", hc_id_of(emitter, HC_PROCESSES, trigger->process));
    hc_arg_option(emitter, "repeats", trigger->repeats);
    if (trigger->cause) {
        hc_arg_key(emitter, "cause");
        hc_arg_text(emitter, hc_cause_names[trigger->cause]);
    }
    hc_emit(emitter, HC_OP_TRIGGER);
}

/* Code that an earlier log of the series holds cannot be named here. */
static void write_freed(struct hc_emitter *emitter, const struct hc_compile *compile)
{
    if (!hc_id_of(emitter, HC_COMPILES, compile))
        return;
    hc_emit_journal(emitter, "events");
    hc_arg_number(emitter, hc_log_time(emitter, compile->freed_ns));
    hc_arg_number(emitter, hc_id_of(emitter, HC_COMPILES, compile));
    hc_emit(emitter, HC_OP_FREED);
}

static void write_notes(struct hc_emitter *emitter, const struct hc_notes *notes, enum hc_op op)
{
    for (guint i = 0; i < notes->all->len; i++) {
        const struct hc_run_note *note = notes->all->pdata[i];
        hc_emit_journal(emitter, "events");
        hc_arg_number(emitter, note->count);
        hc_arg_text(emitter, note->key);
        if (op == HC_OP_NOTE)
            hc_arg_text(emitter, note->detail);
        hc_emit(emitter, op);
    }
}

static void write_events(struct hc_log_writer *writer, const struct hc_window *window)
{
    struct hc_emitter *emitter = &writer->emitter;
    for (guint i = 0; i < window->triggers->len; i++)
        write_trigger(emitter, &g_array_index(window->triggers, struct hc_trigger, i));
    for (guint i = 0; i < window->freed_compiles->len; i++)
        write_freed(emitter, window->freed_compiles->pdata[i]);
    write_notes(emitter, &window->losses, HC_OP_LOST);
    write_notes(emitter, &window->notes, HC_OP_NOTE);
    writer->tally.lost += hc_notes_total(&window->losses);
}

void hc_log_writer_flush(struct hc_log_writer *writer, const struct hc_window *window,
                         enum hc_flush what, GByteArray *out)
{
    struct hc_emitter *emitter = &writer->emitter;
    emitter->out = out;
    if (emitter->trace == 0)
        write_start(writer, window);
    write_meta_changes(writer, window);
    hc_definitions_find(&writer->definitions, writer->catalog, window);
    hc_definitions_write_traces(&writer->definitions);

    guint64 time_ns = hc_log_time(emitter, hc_window_end_ns(window));
    hc_emit_journal(emitter, "stacks");
    hc_arg_number(emitter, time_ns);
    hc_emit(emitter, HC_OP_FLUSH);
    hc_definitions_write_stacks(&writer->definitions);
    write_new_names(writer, window);
    hc_emit_waits(emitter, window);
    write_samples(writer, window);
    write_cpu(writer, window);
    for (guint i = 0; i < window->process_times->len; i++)
        write_process_time(emitter,
                           &g_array_index(window->process_times, struct hc_process_time, i));
    write_events(writer, window);
    if (what != HC_FLUSH_NEWS)
        hc_emit_full_snapshot(emitter, &writer->tally, writer->catalog, window);
    else if (window->charges)
        hc_emit_interim_snapshot(emitter, &writer->tally, window);
    else
        return;

    /* A snapshot counts only once another trace has started. */
    hc_emit_journal(emitter, what == HC_FLUSH_LAST ? "events" : "stacks");
    if (what == HC_FLUSH_LAST) {
        hc_arg_number(emitter, time_ns);
        hc_emit(emitter, HC_OP_END);
    }
}

void hc_log_writer_sweep(struct hc_log_writer *writer, const struct hc_sweep *sweep,
                         GByteArray *out)
{
    writer->emitter.out = out;
    hc_definitions_sweep(&writer->definitions, sweep);
    hc_log_tally_sweep(&writer->tally, sweep);
}

struct hc_log_writer *hc_log_writer_new(struct hc_catalog *catalog, guint64 series)
{
    struct hc_log_writer *writer = g_new0(struct hc_log_writer, 1);
    writer->catalog = catalog;
    writer->series = series;
    hc_emitter_init(&writer->emitter);
    hc_definitions_init(&writer->definitions, &writer->emitter, series != 0);
    hc_log_tally_init(&writer->tally);
    return writer;
}

void hc_log_writer_free(struct hc_log_writer *writer)
{
    if (!writer)
        return;
    hc_log_tally_clear(&writer->tally);
    hc_definitions_clear(&writer->definitions);
    hc_emitter_clear(&writer->emitter);
    g_free(writer);
}
