/* load_ops.c - what each op of a log adds to the profile. Nothing in a log is trusted. */
#include "profile/loader.h"

#include "common/setting_text.h"
#include "profile/merge.h"

#include <math.h>
#include <string.h>

enum { MOST_DEPTH = 16384 };

static const char *const id_kind_names[HC_ID_KINDS] = {
    "module", "object", "site", "node", "process", "thread", "compile attempt"};

static guint32 next_u32(struct hc_loader *loader)
{
    return hc_next_number(&loader->arguments, G_MAXUINT32);
}

/* A count or a time. Two of these can be added without wrapping. */
static guint64 next_amount(struct hc_loader *loader)
{
    return hc_next_number(&loader->arguments, G_MAXINT64);
}

static const char *next_text(struct hc_loader *loader)
{
    return hc_next_text(&loader->arguments);
}

static guint64 optional_number(struct hc_loader *loader, const char *key, guint64 most)
{
    const char *text = hc_option(&loader->arguments, key, NULL);
    return text ? hc_parse_number(&loader->arguments, text, most) : 0;
}

static bool failed(const struct hc_loader *loader)
{
    return loader->arguments.error != NULL;
}

/* Gives `more` back if it can be added to `sum`, and otherwise 0. */
static guint64 addable(struct hc_loader *loader, guint64 sum, guint64 more)
{
    if (sum + more <= G_MAXINT64)
        return more;
    hc_arguments_refuse(&loader->arguments, HC_LOG_ERROR_LIMIT,
                        "a total passes the limit of 2^63 - 1");
    return 0;
}

static bool is_node_in_order(const struct hc_loader *loader, guint32 id)
{
    return id >= 1 && id <= loader->nodes_in_order->len;
}

static void *find(struct hc_loader *loader, enum hc_id_kind kind, guint32 id)
{
    if (kind == HC_ID_NODE && is_node_in_order(loader, id))
        return loader->nodes_in_order->pdata[id - 1];
    void *found = g_hash_table_lookup(loader->ids[kind], GUINT_TO_POINTER(id));
    if (!found)
        hc_arguments_refuse(&loader->arguments, HC_LOG_ERROR_DAMAGED, "%s %u was never defined",
                            id_kind_names[kind], id);
    return found;
}

static void *find_unless_0(struct hc_loader *loader, enum hc_id_kind kind, guint32 id)
{
    return id ? find(loader, kind, id) : NULL;
}

static void *find_option(struct hc_loader *loader, enum hc_id_kind kind, const char *key)
{
    return find_unless_0(loader, kind, optional_number(loader, key, G_MAXUINT32));
}

static void define(struct hc_loader *loader, enum hc_id_kind kind, guint32 id, const void *thing)
{
    if (kind == HC_ID_NODE && id == loader->nodes_in_order->len + 1)
        g_ptr_array_add(loader->nodes_in_order, (void *)thing);
    if (!g_hash_table_insert(loader->ids[kind], GUINT_TO_POINTER(id), (void *)thing))
        hc_arguments_refuse(&loader->arguments, HC_LOG_ERROR_DAMAGED, "%s %u is defined twice",
                            id_kind_names[kind], id);
}

static int index_of(const char *name, const char *const *names, int count, int otherwise)
{
    for (int i = 0; i < count; i++)
        if (strcmp(name, names[i]) == 0)
            return i;
    return otherwise;
}

static guint64 next_clock(struct hc_loader *loader)
{
    guint64 time_ns = addable(loader, loader->earlier.wall_ns, next_amount(loader));
    loader->run.wall_ns = MAX(loader->run.wall_ns, time_ns);
    return time_ns;
}

static void load_setting(struct hc_loader *loader, enum hc_setting_id id)
{
    double value = 0;
    char message[200];
    bool valid = hc_setting_parse(id, next_text(loader), &value, message, sizeof message);
    guint64 time_ns = optional_number(loader, "time", G_MAXINT64);
    /* No figure depends on a setting, so one outside today's range need not cost the whole log. */
    if (valid && loader->profile->logs == 1)
        hc_profile_set(loader->profile, time_ns, id, value);
}

static void load_meta(struct hc_loader *loader)
{
    const char *key = next_text(loader);
    int setting = hc_setting_find(key);
    if (strcmp(key, "format") == 0) {
        guint32 format = next_u32(loader);
        if (format > HC_LOG_FORMAT)
            hc_arguments_refuse(&loader->arguments, HC_LOG_ERROR_VERSION,
                                "format version %u is later than the %d that this hotcharge reads",
                                format, HC_LOG_FORMAT);
    } else if (strcmp(key, "period_ns") == 0) {
        loader->run.period_ns = next_amount(loader);
    } else if (strcmp(key, "command") == 0) {
        loader->run.command = hc_profile_text(loader->profile, next_text(loader));
    } else if (setting >= 0 && setting < HC_NUMERIC_SETTINGS) {
        load_setting(loader, setting);
    }
}

static void load_module(struct hc_loader *loader)
{
    guint32 id = next_u32(loader);
    const char *name = next_text(loader);
    const char *path = next_text(loader);
    const char *build_id = next_text(loader);
    define(loader, HC_ID_MODULE, id, hc_profile_module(loader->profile, name, path, build_id));
}

static void load_object(struct hc_loader *loader)
{
    guint32 id = next_u32(loader);
    struct hc_object object = {0};
    object.kind =
        index_of(next_text(loader), hc_object_kind_names, HC_OBJECT_KINDS, HC_OBJECT_NATIVE);
    object.name = next_text(loader);
    object.file = next_text(loader);
    object.line = next_u32(loader);
    object.start = hc_next_number(&loader->arguments, G_MAXUINT64);
    object.end = hc_next_number(&loader->arguments, G_MAXUINT64);
    object.module = find_option(loader, HC_ID_MODULE, "module");
    object.origin = find_option(loader, HC_ID_OBJECT, "origin");
    define(loader, HC_ID_OBJECT, id, hc_merge_object(loader->merge, &object));
}

static void load_fingerprint(struct hc_loader *loader)
{
    struct hc_fingerprint fingerprint = {.path = next_text(loader)};
    fingerprint.size = hc_next_number(&loader->arguments, G_MAXUINT64);
    fingerprint.mtime_ns = hc_next_number(&loader->arguments, G_MAXUINT64);
    fingerprint.sha256 = next_text(loader);
    hc_profile_add_fingerprint(loader->profile, &fingerprint);
}

static void check_depth(struct hc_loader *loader, guint depth)
{
    if (depth > MOST_DEPTH)
        hc_arguments_refuse(&loader->arguments, HC_LOG_ERROR_LIMIT,
                            "a stack is deeper than the limit of %d frames", MOST_DEPTH);
}

static void load_site(struct hc_loader *loader)
{
    guint32 id = next_u32(loader);
    const struct hc_site *outer = find_unless_0(loader, HC_ID_SITE, next_u32(loader));
    const char *inlined = next_text(loader);
    const char *file = next_text(loader);
    guint32 line = next_u32(loader);
    const struct hc_site *same_file = find_option(loader, HC_ID_SITE, "file_of");
    if (same_file && strlen(same_file->file) >= PATH_MAX)
        hc_arguments_refuse(&loader->arguments, HC_LOG_ERROR_LIMIT,
                            "a shared path passes the limit of %d bytes", PATH_MAX - 1);
    const struct hc_site *site =
        hc_profile_site(loader->profile, inlined, same_file ? same_file->file : file, line, outer);
    check_depth(loader, site->depth);
    define(loader, HC_ID_SITE, id, site);
}

static void load_node(struct hc_loader *loader)
{
    guint32 id = next_u32(loader);
    const struct hc_node *parent = find_unless_0(loader, HC_ID_NODE, next_u32(loader));
    const struct hc_object *object = find(loader, HC_ID_OBJECT, next_u32(loader));
    guint32 line = next_u32(loader);
    const struct hc_site *site = find_option(loader, HC_ID_SITE, "site");
    enum hc_stack_end end = index_of(hc_option(&loader->arguments, "cut", ""), hc_stack_end_names,
                                     HC_STACK_ENDS, HC_STACK_BROKEN);
    bool provisional = optional_number(loader, "provisional", 1);
    check_depth(loader, parent ? parent->depth + 1 : 1);
    if (!failed(loader))
        define(loader, HC_ID_NODE, id,
               provisional ? hc_profile_add_provisional_node(loader->profile, parent, object, end)
                           : hc_profile_node(loader->profile, parent, object, line, site, end));
}

static void load_node_object(struct hc_loader *loader)
{
    guint32 id = next_u32(loader);
    const struct hc_node *node = find(loader, HC_ID_NODE, id);
    const struct hc_object *object = find(loader, HC_ID_OBJECT, next_u32(loader));
    if (failed(loader))
        return;
    if (node->provisional)
        hc_profile_name_node(loader->profile, node, object);
    else
        hc_arguments_refuse(&loader->arguments, HC_LOG_ERROR_DAMAGED, "node %u is not provisional",
                            id);
}

static void load_process(struct hc_loader *loader)
{
    guint32 id = next_u32(loader);
    const struct hc_process *parent = find_unless_0(loader, HC_ID_PROCESS, next_u32(loader));
    guint32 pid = next_u32(loader);
    const struct hc_process *process =
        hc_profile_add_process(loader->profile, parent, pid, next_text(loader));
    define(loader, HC_ID_PROCESS, id, process);
    if (!loader->run.command)
        loader->run.command = process->command;
}

static void load_thread(struct hc_loader *loader)
{
    guint32 id = next_u32(loader);
    const struct hc_process *process = find(loader, HC_ID_PROCESS, next_u32(loader));
    guint32 tid = next_u32(loader);
    const char *name = next_text(loader);
    if (!failed(loader))
        define(loader, HC_ID_THREAD, id,
               hc_profile_add_thread(loader->profile, process, tid, name));
}

static void load_thread_name(struct hc_loader *loader)
{
    const struct hc_thread *thread = find(loader, HC_ID_THREAD, next_u32(loader));
    const char *name = next_text(loader);
    if (!failed(loader))
        hc_profile_rename_thread(loader->profile, thread, name);
}

static void load_tick(struct hc_loader *loader)
{
    loader->tick_ns = next_clock(loader);
}

/* Thread 0 needs no definition: it is for a writer that does not tell threads apart. */
static const struct hc_thread *next_thread(struct hc_loader *loader)
{
    guint32 id = next_u32(loader);
    if (id == 0 && !g_hash_table_contains(loader->ids[HC_ID_THREAD], NULL)) {
        const struct hc_process *process = hc_profile_add_process(loader->profile, NULL, 0, "");
        define(loader, HC_ID_THREAD, 0, hc_profile_add_thread(loader->profile, process, 0, ""));
    }
    return find(loader, HC_ID_THREAD, id);
}

void hc_load_batch_end(struct hc_loader *loader)
{
    struct hc_row_batch *batch = &loader->batch;
    for (guint i = 0; i < batch->count; i++) {
        batch->rows[i].node = find(loader, HC_ID_NODE, batch->node_ids[i]);
        __builtin_prefetch(&batch->rows[i].node->self);
    }
    for (guint i = 0; i < batch->count; i++)
        hc_profile_add_row(loader->profile, &batch->rows[i]);
    batch->count = 0;
    batch->weight = (struct hc_weight){0};
}

/* All is checked now, so that a fault has this record's offset and adding the row cannot fail. */
static void load_samples(struct hc_loader *loader)
{
    struct hc_row_batch *batch = &loader->batch;
    const struct hc_weight *sampled = &loader->profile->sampled;
    struct hc_row row = {.time_ns = loader->tick_ns};
    guint32 node = next_u32(loader);
    if (is_node_in_order(loader, node))
        __builtin_prefetch(&loader->nodes_in_order->pdata[node - 1]);
    else
        find(loader, HC_ID_NODE, node);
    row.weight.count = addable(loader, sampled->count + batch->weight.count, next_amount(loader));
    row.thread = next_thread(loader);
    row.weight.cpu_ns =
        addable(loader, sampled->cpu_ns + batch->weight.cpu_ns, next_amount(loader));
    if (failed(loader))
        return;
    hc_weight_add(&batch->weight, row.weight);
    batch->node_ids[batch->count] = node;
    batch->rows[batch->count++] = row;
    if (batch->count == HC_ROWS_A_BATCH)
        hc_load_batch_end(loader);
}

static void load_trigger(struct hc_loader *loader)
{
    struct hc_trigger trigger = {.time_ns = next_amount(loader)};
    trigger.object = find(loader, HC_ID_OBJECT, next_u32(loader));
    next_text(loader); /* the object's name */
    trigger.charge = hc_next_real(&loader->arguments);
    const char *share = hc_option(&loader->arguments, "share", NULL);
    trigger.share = share ? hc_parse_real(&loader->arguments, share) : NAN;
    trigger.process = find_option(loader, HC_ID_PROCESS, "process");
    if (!failed(loader))
        hc_profile_add_trigger(loader->profile, &trigger);
}

static void load_compile(struct hc_loader *loader)
{
    struct hc_compile compile = {.begin_ns = next_amount(loader)};
    compile.object = find(loader, HC_ID_OBJECT, next_u32(loader));
    next_text(loader); /* the object's name */
    compile.done = strcmp(next_text(loader), "done") == 0;
    compile.reason = next_text(loader);
    compile.cost_ns = optional_number(loader, "cost_ns", G_MAXINT64);
    compile.jit_object = find_option(loader, HC_ID_OBJECT, "jit_object");
    if (failed(loader))
        return;
    guint index = hc_profile_add_compile(loader->profile, &compile)->index;
    loader->compile = loader->profile->compiles->pdata[index];
    define(loader, HC_ID_COMPILE, loader->trace, loader->compile);
}

static void load_freed(struct hc_loader *loader)
{
    guint64 time_ns = next_amount(loader);
    const struct hc_compile *compile = find(loader, HC_ID_COMPILE, next_u32(loader));
    if (!failed(loader))
        hc_profile_free_compile(loader->profile, compile, time_ns);
}

static void load_cpu(struct hc_loader *loader)
{
    guint64 earlier_ns = loader->earlier.user_ns + loader->earlier.system_ns;
    loader->run.user_ns = addable(loader, earlier_ns, next_amount(loader));
    loader->run.system_ns = addable(loader, earlier_ns + loader->run.user_ns, next_amount(loader));
    loader->run.has_kernel_times = true;
}

static void add_loss(struct hc_loader *loader, const char *cause, guint64 count)
{
    count = addable(loader, loader->lost_earlier + loader->lost, count);
    hc_profile_loss(loader->profile, cause)->count += count;
    loader->lost += count;
}

static void load_lost(struct hc_loader *loader)
{
    guint64 count = next_amount(loader);
    add_loss(loader, next_text(loader), count);
}

static void load_note(struct hc_loader *loader)
{
    guint64 count = next_amount(loader);
    const char *key = next_text(loader);
    struct hc_run_note *note = hc_profile_note(loader->profile, key, next_text(loader));
    note->count += addable(loader, note->count, count);
}

static void load_snapshot(struct hc_loader *loader)
{
    next_clock(loader);
    next_amount(loader); /* the samples, which the stacks give too */
    guint64 lost = next_amount(loader);
    if (lost > loader->lost)
        add_loss(loader, "cause not logged", lost - loader->lost);
    loader->in_snapshot = true;
    g_array_set_size(loader->pending_charges, 0);
}

static void load_charge(struct hc_loader *loader)
{
    struct hc_pending_charge row = {.object = find(loader, HC_ID_OBJECT, next_u32(loader))};
    next_text(loader); /* the name, self and total, which the stacks give too */
    next_text(loader);
    next_text(loader);
    row.charge = hc_next_real(&loader->arguments);
    row.share = hc_next_real(&loader->arguments);
    if (!failed(loader) && loader->in_snapshot)
        g_array_append_val(loader->pending_charges, row);
}

void hc_load_snapshot_end(struct hc_loader *loader)
{
    bool counts = loader->in_snapshot && loader->profile->logs == 1;
    loader->in_snapshot = false;
    if (!counts)
        return;
    GArray *old = loader->charges;
    loader->charges = loader->pending_charges;
    loader->pending_charges = old;
    for (guint i = 0; i < old->len; i++) {
        struct hc_object *object = g_array_index(old, struct hc_pending_charge, i).object;
        object->charge = object->share = 0;
    }
    for (guint i = 0; i < loader->charges->len; i++) {
        struct hc_pending_charge row = g_array_index(loader->charges, struct hc_pending_charge, i);
        row.object->charge = row.charge;
        row.object->share = row.share;
    }
    loader->profile->has_charges = loader->charges->len > 0;
}

static void load_end(struct hc_loader *loader)
{
    next_clock(loader);
    hc_load_snapshot_end(loader);
    loader->run.ended = true;
}

static void (*const loaders[HC_OPS])(struct hc_loader *loader) = {
    [HC_OP_META] = load_meta,
    [HC_OP_OBJECT] = load_object,
    [HC_OP_COMPILE] = load_compile,
    [HC_OP_TRIGGER] = load_trigger,
    [HC_OP_END] = load_end,
    [HC_OP_TICK] = load_tick,
    [HC_OP_NODE] = load_node,
    [HC_OP_PROCESS] = load_process,
    [HC_OP_THREAD] = load_thread,
    [HC_OP_SAMPLES] = load_samples,
    [HC_OP_SNAPSHOT] = load_snapshot,
    [HC_OP_CHARGE] = load_charge,
    [HC_OP_MODULE] = load_module,
    [HC_OP_SITE] = load_site,
    [HC_OP_FINGERPRINT] = load_fingerprint,
    [HC_OP_THREAD_NAME] = load_thread_name,
    [HC_OP_FREED] = load_freed,
    [HC_OP_CPU] = load_cpu,
    [HC_OP_LOST] = load_lost,
    [HC_OP_NOTE] = load_note,
    [HC_OP_NODE_OBJECT] = load_node_object,
};

void hc_load_op(struct hc_loader *loader, enum hc_op op)
{
    if (loaders[op] && !failed(loader))
        loaders[op](loader);
}
