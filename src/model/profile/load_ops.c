/* load_ops.c - what the ops of a log add to its window. Nothing in a log is trusted. */
#include "model/profile/loader.h"

#include "common/setting_text.h"
#include "model/profile/load_definitions.h"
#include "model/profile/load_fields.h"
#include "model/profile/log_waits.h"
#include "model/profile/sample_addresses.h"
#include "model/profile/sample_times.h"

#include <math.h>
#include <string.h>

/* Gives `more` back if it can be added to `sum`, and otherwise 0. */
static guint64 addable(struct hc_loader *loader, guint64 sum, guint64 more)
{
    if (sum + more <= G_MAXINT64)
        return more;
    hc_arguments_refuse(&loader->arguments, HC_LOG_ERROR_LIMIT,
                        "a total passes the limit of 2^63 - 1");
    return 0;
}

/* What follows belongs to a new window if the clock moves on. */
static guint64 next_clock(struct hc_loader *loader)
{
    guint64 now_ns = hc_window_end_ns(&loader->window);
    guint64 time_ns = hc_load_amount(loader);
    if (time_ns > now_ns) {
        hc_load_window_end(loader);
        loader->window.wall_ns = addable(loader, loader->profile->sum.wall_ns, time_ns - now_ns);
        if (loader->observer.begin_flush)
            loader->observer.begin_flush(time_ns, loader->observer.context);
    }
    return time_ns;
}

static void load_setting(struct hc_loader *loader, enum hc_setting_id id)
{
    double value = 0;
    char message[200];
    bool valid = hc_setting_parse(id, hc_load_text(loader), &value, message, sizeof message);
    guint64 time_ns = hc_load_option(loader, "time", G_MAXINT64);
    /* No figure depends on a setting, so one outside today's range need not cost the whole log. */
    if (valid && loader->profile->logs == 1)
        hc_window_set(&loader->window, time_ns, id, value);
}

static void load_meta(struct hc_loader *loader)
{
    const char *key = hc_load_text(loader);
    int setting = hc_setting_find(key);
    if (strcmp(key, "format") == 0) {
        guint32 format = hc_load_u32(loader);
        if (format > HC_LOG_FORMAT)
            hc_arguments_refuse(&loader->arguments, HC_LOG_ERROR_VERSION,
                                "format version %u is later than the %d that this hotcharge reads",
                                format, HC_LOG_FORMAT);
    } else if (strcmp(key, "period_ns") == 0) {
        guint64 period_ns = hc_load_amount(loader);
        if (!loader->keeps_earlier_period)
            loader->window.period_ns = period_ns;
    } else if (strcmp(key, "series") == 0) {
        loader->series = hc_load_amount(loader);
        loader->is_only_series =
            loader->series_set && hc_series_is_the_only_one(loader->series_set, loader->series);
    } else if (strcmp(key, "start_ns") == 0) {
        loader->start_ns = hc_load_amount(loader);
    } else if (strcmp(key, "command") == 0) {
        hc_load_command(loader, hc_load_text(loader));
    } else if (setting >= 0 && setting < HC_NUMERIC_SETTINGS) {
        load_setting(loader, setting);
    }
}

static void load_process_time(struct hc_loader *loader)
{
    struct hc_process_time time = {
        .process = hc_load_find_unless_0(loader, HC_PROCESSES, hc_load_u32(loader))};
    time.user_ns = hc_load_amount(loader);
    time.system_ns = hc_load_amount(loader);
    time.wall_ns = hc_load_amount(loader);
    time.end_ns = hc_load_option(loader, "end_ns", G_MAXINT64);
    time.runs = hc_load_option(loader, "runs", G_MAXINT64);
    time.program = time.process ? time.process->program
                                : hc_catalog_text(loader->catalog,
                                                  hc_option(&loader->arguments, "program", ""));
    if (!hc_load_has_failed(loader))
        g_array_append_val(loader->window.process_times, time);
}

static void load_forget(struct hc_loader *loader)
{
    int kind = hc_index_of_name(hc_load_text(loader), hc_entry_kind_names, HC_FINGERPRINTS, -1);
    loader->has_forgotten = true;
    if (kind == HC_NODES) {
        hc_load_batch_end(loader);
        g_ptr_array_set_size(loader->nodes_in_order, 0); /* or it would grow for ever */
    }
    while (kind >= 0 && !hc_load_has_failed(loader) &&
           loader->arguments.next < loader->arguments.count)
        g_hash_table_remove(loader->ids[kind], GUINT_TO_POINTER(hc_load_u32(loader)));
}

static void load_flush(struct hc_loader *loader)
{
    loader->flush_ns = next_clock(loader);
}

/* Thread 0 needs no definition: it is for a writer that does not tell threads apart. */
static const struct hc_thread *find_thread(struct hc_loader *loader, guint32 id)
{
    if (id == 0 && !g_hash_table_contains(loader->ids[HC_THREADS], NULL)) {
        const struct hc_process *process = hc_catalog_add_process(loader->catalog, NULL, 0, "");
        hc_load_define(loader, HC_THREADS, 0,
                       hc_catalog_add_thread(loader->catalog, process, 0, ""));
    }
    return hc_load_find(loader, HC_THREADS, id);
}

void hc_load_batch_end(struct hc_loader *loader)
{
    struct hc_sample_batch *batch = &loader->batch;
    for (guint i = 0; i < batch->count; i++)
        batch->samples[i].node = hc_load_find(loader, HC_NODES, batch->node_ids[i]);
    g_array_append_vals(loader->window.samples, batch->samples, batch->count);
    batch->count = 0;
}

static void add_to_batch(struct hc_loader *loader, guint32 node, struct hc_sample sample)
{
    struct hc_sample_batch *batch = &loader->batch;
    hc_weight_add(&loader->window.sampled, sample.weight);
    batch->node_ids[batch->count] = node;
    batch->samples[batch->count++] = sample;
    if (batch->count == HC_SAMPLES_A_BATCH)
        hc_load_batch_end(loader);
}

/* Adds the samples of a sum one by one, from the lists in its `ago` and `at`. */
static void add_each(struct hc_loader *loader, guint32 node, struct hc_sample sum, const char *list)
{
    struct hc_weight usual;
    if (!hc_sample_times_check(list, sum.weight, &usual)) {
        hc_arguments_refuse(&loader->arguments, HC_LOG_ERROR_DAMAGED,
                            "the list of times does not fit the samples");
        return;
    }

    const char *addresses = hc_option(&loader->arguments, "at", NULL);
    const struct hc_node *leaf = addresses ? hc_load_find(loader, HC_NODES, node) : NULL;
    bool is_rebuilt = leaf && g_hash_table_contains(loader->rebuilt, leaf->object);
    bool fits = true;
    for (struct hc_sample_time time; hc_sample_times_next(&list, &time);) {
        guint64 ago_ns = MIN(time.ago_us, G_MAXUINT64 / 1000) * 1000;
        guint64 address = 0;
        if (leaf)
            fits &= hc_sample_addresses_next(&addresses, leaf->object->start, &address);
        add_to_batch(loader, node,
                     (struct hc_sample){sum.time_ns - MIN(ago_ns, sum.time_ns), NULL, sum.thread,
                                        time.has_weight ? time.weight : usual,
                                        is_rebuilt ? 0 : address});
    }
    if (!fits || (addresses && *addresses))
        hc_arguments_refuse(&loader->arguments, HC_LOG_ERROR_DAMAGED,
                            "the list of addresses does not fit the samples");
}

/* All is checked now, so that a fault has this record's offset and the batch cannot fail. */
static void load_samples(struct hc_loader *loader)
{
    struct hc_weight sampled = loader->profile->sum.sampled;
    struct hc_sample sum = {.time_ns = loader->flush_ns};
    guint32 node = hc_load_u32(loader);
    if (hc_load_is_node_in_order(loader, node))
        __builtin_prefetch(&loader->nodes_in_order->pdata[node - 1]);
    else
        hc_load_find(loader, HC_NODES, node);
    hc_weight_add(&sampled, loader->window.sampled);
    sum.weight.count = addable(loader, sampled.count, hc_load_amount(loader));
    sum.thread = find_thread(loader, hc_load_u32(loader));
    sum.weight.cpu_ns = addable(loader, sampled.cpu_ns, hc_load_amount(loader));
    const char *times = loader->keeps_sums ? NULL : hc_option(&loader->arguments, "ago", NULL);
    if (hc_load_has_failed(loader))
        return;
    if (times)
        add_each(loader, node, sum, times);
    else
        add_to_batch(loader, node, sum);
}

static void add_wait(struct hc_loader *loader, struct hc_wait wait, guint32 thread)
{
    const struct hc_window *sum = &loader->profile->sum;
    wait.thread = find_thread(loader, thread);
    addable(loader, sum->waited_ns + loader->window.waited_ns, wait.ns);
    addable(loader, sum->looks + loader->window.looks, wait.count);
    if (!hc_load_has_failed(loader))
        hc_window_add_wait(&loader->window, &wait);
}

/* Reads a number of a list such as "3 7-20". Gives more than any id if there is none. */
static guint64 next_in_list(char **list)
{
    return g_ascii_isdigit(**list) ? g_ascii_strtoull(*list, list, 10) : G_MAXUINT64;
}

static void load_waits(struct hc_loader *loader)
{
    struct hc_wait wait = {.node = hc_load_find(loader, HC_NODES, hc_load_u32(loader))};
    wait.kind =
        hc_index_of_name(hc_load_text(loader), hc_wait_kind_names, HC_WAIT_KINDS, HC_WAIT_OTHER);
    wait.count = hc_load_amount(loader);
    wait.ns = hc_load_amount(loader);
    char *list = (char *)hc_load_text(loader);
    guint64 ago_ns = hc_load_option(loader, "ago", G_MAXINT64 / 1000) * 1000;
    wait.time_ns = loader->flush_ns - MIN(ago_ns, loader->flush_ns);
    wait.span_ns = wait.ns + hc_load_option(loader, "gaps", G_MAXINT64 / 1000) * 1000;

    for (guint64 threads = 0; !hc_load_has_failed(loader); list++) {
        guint64 first = next_in_list(&list);
        guint64 last = first;
        if (*list == '-') {
            list++;
            last = next_in_list(&list);
        }
        threads += last - first + 1;
        if (first > last || last > G_MAXUINT32 || (*list && *list != ' ') ||
            threads > HC_MOST_THREADS_AN_OP)
            hc_arguments_refuse(&loader->arguments, HC_LOG_ERROR_DAMAGED,
                                "this is no list of up to %d threads", HC_MOST_THREADS_AN_OP);
        for (guint64 id = first; id <= last && !hc_load_has_failed(loader); id++)
            add_wait(loader, wait, id);
        if (!*list)
            break;
    }
}

static void load_trigger(struct hc_loader *loader)
{
    struct hc_trigger trigger = {.time_ns = hc_load_amount(loader)};
    trigger.object = hc_load_find(loader, HC_OBJECTS, hc_load_u32(loader));
    hc_load_text(loader); /* the object's name */
    trigger.charge = hc_next_real(&loader->arguments);
    const char *share = hc_option(&loader->arguments, "share", NULL);
    trigger.share = share ? hc_parse_real(&loader->arguments, share) : NAN;
    trigger.process = hc_load_find_option(loader, HC_PROCESSES, "process");
    trigger.repeats = hc_load_option(loader, "repeats", G_MAXUINT32);
    trigger.cause = hc_index_of_name(hc_option(&loader->arguments, "cause", ""), hc_cause_names,
                                     HC_CAUSES, HC_CAUSE_UNKNOWN);
    if (!hc_load_has_failed(loader))
        g_array_append_val(loader->window.triggers, trigger);
}

static void load_compile(struct hc_loader *loader)
{
    struct hc_compile compile = {.begin_ns = hc_load_amount(loader), .machine = loader->machine};
    compile.object = hc_load_find(loader, HC_OBJECTS, hc_load_u32(loader));
    hc_load_text(loader); /* the object's name */
    compile.done = strcmp(hc_load_text(loader), "done") == 0;
    compile.reason = hc_load_text(loader);
    compile.cost_ns = hc_load_option(loader, "cost_ns", G_MAXINT64);
    compile.owns_helpers = hc_load_option(loader, "helpers", 1);
    compile.jit_object = hc_load_find_option(loader, HC_OBJECTS, "jit_object");
    if (hc_load_has_failed(loader))
        return;
    guint index = hc_catalog_add_compile(loader->catalog, &compile)->index;
    loader->compile = loader->catalog->compiles->pdata[index];
    g_ptr_array_add(loader->window.compiles, loader->compile);
    hc_load_define(loader, HC_COMPILES, loader->trace, loader->compile);
}

static void load_freed(struct hc_loader *loader)
{
    guint64 time_ns = hc_load_amount(loader);
    const struct hc_compile *compile = hc_load_find(loader, HC_COMPILES, hc_load_u32(loader));
    if (!hc_load_has_failed(loader) && hc_catalog_free_compile(loader->catalog, compile, time_ns))
        g_ptr_array_add(loader->window.freed_compiles, (void *)compile);
}

static void load_cpu(struct hc_loader *loader)
{
    const struct hc_window *sum = &loader->profile->sum;
    struct hc_window *window = &loader->window;
    guint64 earlier_ns = (guint64)sum->user_ns + sum->system_ns + window->user_ns +
                         window->system_ns - loader->user_ns - loader->system_ns;
    guint64 user_ns = addable(loader, earlier_ns, hc_load_amount(loader));
    guint64 system_ns = addable(loader, earlier_ns + user_ns, hc_load_amount(loader));
    window->user_ns += (gint64)(user_ns - loader->user_ns);
    window->system_ns += (gint64)(system_ns - loader->system_ns);
    window->has_kernel_times = loader->earlier_have_kernel_times;
    if (loader->profile->cpu_counts) {
        struct hc_cpu_count count = {
            .time_ns = hc_window_end_ns(window),
            .seconds =
                ((double)(user_ns + system_ns) - (double)(loader->user_ns + loader->system_ns)) /
                1e9,
        };
        g_array_append_val(loader->profile->cpu_counts, count);
    }
    loader->user_ns = user_ns;
    loader->system_ns = system_ns;
}

static void add_loss(struct hc_loader *loader, const char *cause, guint64 count)
{
    count = addable(loader, loader->lost_earlier + loader->lost, count);
    hc_notes_add(&loader->window.losses, cause, NULL, count);
    loader->lost += count;
}

static void load_lost(struct hc_loader *loader)
{
    guint64 count = hc_load_amount(loader);
    add_loss(loader, hc_load_text(loader), count);
}

static void load_note(struct hc_loader *loader)
{
    guint64 count = addable(loader, loader->note_counts, hc_load_amount(loader));
    const char *key = hc_load_text(loader);
    hc_notes_add(&loader->window.notes, key, hc_load_text(loader), count);
    loader->note_counts += count;
}

static void load_snapshot(struct hc_loader *loader)
{
    next_clock(loader);
    hc_load_amount(loader); /* the samples, which the stacks give too */
    guint64 lost = hc_load_amount(loader);
    if (lost > loader->lost)
        add_loss(loader, "cause not logged", lost - loader->lost);
    g_clear_pointer(&loader->snapshot, g_array_unref);
    loader->snapshot = g_array_new(FALSE, FALSE, sizeof(struct hc_charge));
}

static void load_charge(struct hc_loader *loader)
{
    struct hc_charge charge = {.object = hc_load_find(loader, HC_OBJECTS, hc_load_u32(loader))};
    hc_load_text(loader); /* the name, self and total, which the stacks give too */
    hc_load_text(loader);
    hc_load_text(loader);
    charge.charge = hc_next_real(&loader->arguments);
    charge.share = hc_next_real(&loader->arguments);
    if (!hc_load_has_failed(loader) && loader->snapshot)
        g_array_append_val(loader->snapshot, charge);
}

/* Charges are one run's view of its last moments, so merged logs have none. */
bool hc_load_snapshot_end(struct hc_loader *loader)
{
    g_autoptr(GArray) charges = g_steal_pointer(&loader->snapshot);
    if (!charges || charges->len == 0 || loader->profile->logs > 1)
        return false;
    g_clear_pointer(&loader->window.charges, g_array_unref);
    loader->window.charges = g_steal_pointer(&charges);
    return true;
}

static void load_end(struct hc_loader *loader)
{
    next_clock(loader);
    hc_load_snapshot_end(loader);
    loader->has_ended = true;
}

static guint64 bytes_of_notes(const struct hc_notes *notes, guint first)
{
    guint64 bytes = 0;
    for (guint i = first; i < notes->all->len; i++) {
        const struct hc_run_note *note = notes->all->pdata[i];
        bytes += strlen(note->key) + strlen(note->detail);
    }
    return bytes;
}

/* A thread that sleeps for weeks is in every flush, and must not take memory for each. */
static void shorten_waits(struct hc_loader *loader)
{
    GArray *waits = loader->profile->sum.waits;
    guint first = loader->earlier_waits;
    guint were = loader->waits_when_shortened;
    if (waits->len < were + (were - first) + HC_MOST_THREADS_AN_OP)
        return;
    (loader->keeps_sums ? hc_waits_sum : hc_waits_join)(waits, first);
    loader->waits_when_shortened = waits->len;
}

void hc_load_window_end(struct hc_loader *loader)
{
    struct hc_window *sum = &loader->profile->sum;
    guint old_notes = sum->notes.all->len;
    guint old_losses = sum->losses.all->len;
    struct hc_window *window = &loader->window;
    hc_load_batch_end(loader);
    window->ended = loader->has_ended && loader->earlier_have_ended;
    hc_window_add(sum, window);
    shorten_waits(loader);
    if (old_notes + old_losses == 0)
        loader->note_bytes = 0; /* the observer may have emptied the sum */
    loader->note_bytes +=
        bytes_of_notes(&sum->notes, old_notes) + bytes_of_notes(&sum->losses, old_losses);
    if (loader->observer.take_window)
        loader->observer.take_window(window, loader->observer.context);
    hc_window_advance(window);
}

static void (*const loaders[HC_OPS])(struct hc_loader *loader) = {
    [HC_OP_META] = load_meta,
    [HC_OP_COMPILE] = load_compile,
    [HC_OP_TRIGGER] = load_trigger,
    [HC_OP_END] = load_end,
    [HC_OP_FLUSH] = load_flush,
    [HC_OP_SAMPLES] = load_samples,
    [HC_OP_SNAPSHOT] = load_snapshot,
    [HC_OP_CHARGE] = load_charge,
    [HC_OP_FREED] = load_freed,
    [HC_OP_CPU] = load_cpu,
    [HC_OP_LOST] = load_lost,
    [HC_OP_NOTE] = load_note,
    [HC_OP_FORGET] = load_forget,
    [HC_OP_WAITS] = load_waits,
    [HC_OP_PROCESS_TIME] = load_process_time,
};

void hc_load_op(struct hc_loader *loader, enum hc_op op)
{
    if (hc_load_has_failed(loader))
        return;
    if (loaders[op])
        loaders[op](loader);
    else
        hc_load_definition(loader, op);
}
