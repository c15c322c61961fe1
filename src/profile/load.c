/* load.c - follows a log's records, and adds its run to those already in the profile. */
#include "profile/load.h"

#include "profile/loader.h"
#include "profile/merge.h"

#include <string.h>

enum { MOST_MEMORY_GIB = 2 };

/* A generous guess at one module, object, node or the like, with its places in the tables. */
enum { BYTES_PER_THING = 192 };

static bool starts_with(struct hc_span text, const char *start)
{
    return text.size >= strlen(start) && memcmp(text.bytes, start, strlen(start)) == 0;
}

static bool refuse_foreign(GError **error)
{
    g_set_error(error, HC_LOG_ERROR, HC_LOG_ERROR_FOREIGN,
                "this jitlog holds a JIT's traces, such as PyPy writes, and no hotcharge profile");
    return false;
}

static bool learn_ops(struct hc_loader *loader, const struct hc_op_name *names, guint count,
                      GError **error)
{
    bool any_ours = false;
    for (guint i = 0; i < count; i++) {
        any_ours |= starts_with(names[i].name, "hc_");
        for (int op = 0; op < HC_OPS; op++)
            if (names[i].name.size == strlen(hc_op_names[op]) &&
                starts_with(names[i].name, hc_op_names[op]))
                loader->ops[names[i].op] = op;
    }
    return any_ours || refuse_foreign(error);
}

static void start_trace(struct hc_loader *loader, guint64 id, struct hc_span driver)
{
    hc_load_snapshot_end(loader);
    loader->trace = id;
    loader->compile = NULL;
    loader->in_our_trace = starts_with(driver, HC_DRIVER_PREFIX);
    loader->seen_our_trace |= loader->in_our_trace;
}

static bool take_op(struct hc_loader *loader, enum hc_op op, struct hc_span text, GError **error)
{
    if (op == HC_OPS || !loader->in_our_trace)
        return true;
    hc_arguments_split(&loader->arguments, hc_op_names[op], text);
    hc_load_op(loader, op);
    if (op != HC_OP_SAMPLES && op != HC_OP_CHARGE && op != HC_OP_TICK && op != HC_OP_CPU)
        loader->bytes_kept += text.size;
    if (!loader->arguments.error)
        return true;
    g_propagate_error(error, g_steal_pointer(&loader->arguments.error));
    return false;
}

/* The records after hc_compile() that describe its code. */
static void take_compile_detail(struct hc_loader *loader, const struct hc_jitlog_record *record)
{
    struct hc_compile *compile = loader->compile;
    if (record->mark == HC_MARK_ASM_ADDR) {
        compile->start = record->asm_addr.start;
        compile->end = record->asm_addr.end;
    } else if (record->mark == HC_MARK_ASM && !compile->code && record->code.bytes.size) {
        compile->code = g_bytes_new(record->code.bytes.bytes, record->code.bytes.size);
        loader->bytes_kept += record->code.bytes.size;
    } else if (record->mark == HC_MARK_REDIRECT_ASSEMBLER &&
               record->redirect.new_descr == hc_entry_descr(loader->trace)) {
        guint32 trace = (record->redirect.old_descr - hc_entry_descr(0)) / 2;
        const struct hc_compile *replaced =
            g_hash_table_lookup(loader->ids[HC_ID_COMPILE], GUINT_TO_POINTER(trace));
        if (replaced != compile)
            compile->replaces = replaced;
    }
}

static bool apply_record(struct hc_loader *loader, const struct hc_jitlog_record *record,
                         GError **error)
{
    switch (record->mark) {
    case HC_MARK_RESOP_META:
        return learn_ops(loader, record->resop_meta.names, record->resop_meta.count, error);
    case HC_MARK_RESOP:
    case HC_MARK_RESOP_DESCR:
        return take_op(loader, loader->ops[record->resop.op], record->resop.text, error);
    case HC_MARK_START_TRACE:
        start_trace(loader, record->start_trace.id, record->start_trace.driver);
        return true;
    default:
        if (loader->compile)
            take_compile_detail(loader, record);
        return true;
    }
}

static guint64 bytes_used(const struct hc_loader *loader)
{
    const struct hc_profile *profile = loader->profile;
    guint64 things = (guint64)profile->modules->len + profile->objects->len + profile->sites->len +
                     profile->fingerprints->len + profile->nodes->len + profile->processes->len +
                     profile->threads->len + profile->named_nodes->len + profile->compiles->len +
                     profile->losses->len + profile->notes->len + profile->triggers->len +
                     loader->pending_charges->len;
    return things * BYTES_PER_THING + profile->rows->len * sizeof(struct hc_row) +
           loader->bytes_kept;
}

static bool check_memory(struct hc_loader *loader, GError **error)
{
    guint64 bytes = bytes_used(loader);
    if (bytes > (guint64)MOST_MEMORY_GIB << 30)
        g_set_error(error, HC_LOG_ERROR, HC_LOG_ERROR_LIMIT,
                    "the profile needs more than the limit of %d GiB of memory", MOST_MEMORY_GIB);
    else if (!hc_headroom_allows(&loader->headroom, bytes))
        g_set_error(error, HC_LOG_ERROR, HC_LOG_ERROR_LIMIT, "the profile needs " HC_NO_HEADROOM);
    else
        return true;
    g_prefix_error(error, "at byte offset %" G_GUINT64_FORMAT ": ",
                   hc_jitlog_reader_offset(loader->reader));
    return false;
}

static void publish_run(struct hc_loader *loader)
{
    const struct hc_run *earlier = &loader->earlier;
    const struct hc_run *own = &loader->run;
    bool first = loader->profile->logs == 1;
    loader->profile->run = (struct hc_run){
        .command = *earlier->command || !own->command ? earlier->command : own->command,
        .period_ns = earlier->period_ns ? earlier->period_ns : own->period_ns,
        .wall_ns = earlier->wall_ns + own->wall_ns,
        .user_ns = earlier->user_ns + own->user_ns,
        .system_ns = earlier->system_ns + own->system_ns,
        .has_kernel_times = own->has_kernel_times && (first || earlier->has_kernel_times),
        .ended = own->ended && (first || earlier->ended),
    };
}

static bool take_record(const struct hc_jitlog_record *record, void *context, GError **error)
{
    struct hc_loader *loader = context;
    guint64 clock_ns = loader->run.wall_ns;
    bool was_in_snapshot = loader->in_snapshot;
    if (!apply_record(loader, record, error))
        return false;
    if (loader->observer &&
        (loader->run.wall_ns > clock_ns || (was_in_snapshot && !loader->in_snapshot))) {
        hc_load_batch_end(loader);
        publish_run(loader);
        loader->observer(loader->observer_context);
    }
    return true;
}

void hc_loader_observe(struct hc_loader *loader, void (*observer)(void *context), void *context)
{
    loader->observer = observer;
    loader->observer_context = context;
}

bool hc_loader_feed(struct hc_loader *loader, const guint8 *bytes, size_t size, GError **error)
{
    bool ok = hc_jitlog_reader_feed(loader->reader, bytes, size, error);
    hc_load_batch_end(loader);
    publish_run(loader);
    return ok && check_memory(loader, error);
}

static bool finish(struct hc_loader *loader, bool has_writer, GError **error)
{
    bool partial_record = false;
    if (!hc_jitlog_reader_finish(loader->reader, &partial_record, error))
        return false;
    if (loader->trace && !loader->seen_our_trace)
        return refuse_foreign(error);
    if (loader->run.ended ? partial_record : !has_writer) {
        g_autofree char *detail = g_strdup_printf(
            "%s stops at byte offset %" G_GUINT64_FORMAT ", %s", loader->name,
            hc_jitlog_reader_offset(loader->reader),
            partial_record ? "where a partial record was dropped" : "before its end");
        hc_profile_note(loader->profile, HC_KEY_LOG_CUT, detail)->count++;
        loader->run.ended = false;
    }
    publish_run(loader);
    return true;
}

bool hc_loader_finish(struct hc_loader *loader, GError **error)
{
    return finish(loader, false, error);
}

/* Charges are one run's view of its last moments; there is no sum of them. */
static void forget_charges(struct hc_profile *profile)
{
    profile->has_charges = false;
    for (guint i = 0; i < profile->objects->len; i++) {
        struct hc_object *object = profile->objects->pdata[i];
        object->charge = object->share = 0;
    }
}

struct hc_loader *hc_loader_new(struct hc_profile *profile, const char *name)
{
    struct hc_loader *loader = g_new0(struct hc_loader, 1);
    loader->profile = profile;
    loader->name = g_strdup(name);
    loader->reader = hc_jitlog_reader_new(take_record, loader);
    loader->arguments.storage = g_string_new(NULL);
    memset(loader->ops, HC_OPS, sizeof loader->ops);
    for (int kind = 0; kind < HC_ID_KINDS; kind++)
        loader->ids[kind] = g_hash_table_new(NULL, NULL);
    loader->nodes_in_order = g_ptr_array_new();
    loader->merge = hc_merge_new(profile);
    loader->earlier = profile->run;
    loader->lost_earlier = hc_profile_lost(profile);
    loader->pending_charges = g_array_new(FALSE, FALSE, sizeof(struct hc_pending_charge));
    loader->charges = g_array_new(FALSE, FALSE, sizeof(struct hc_pending_charge));
    profile->logs++;
    forget_charges(profile);
    return loader;
}

void hc_loader_free(struct hc_loader *loader)
{
    if (!loader)
        return;
    g_free(loader->name);
    hc_jitlog_reader_free(loader->reader);
    g_string_free(loader->arguments.storage, TRUE);
    for (int kind = 0; kind < HC_ID_KINDS; kind++)
        g_hash_table_unref(loader->ids[kind]);
    g_ptr_array_unref(loader->nodes_in_order);
    hc_merge_free(loader->merge);
    g_array_unref(loader->pending_charges);
    g_array_unref(loader->charges);
    g_free(loader);
}

static bool feed_loader(const guint8 *bytes, size_t size, void *loader, GError **error)
{
    return hc_loader_feed(loader, bytes, size, error);
}

static bool load_path(struct hc_profile *profile, const char *path,
                      const struct hc_progress *progress, GError **error)
{
    const char *name = hc_input_name(path);
    struct hc_loader *loader = hc_loader_new(profile, name);
    struct hc_input_ending ending = {0};
    bool ok = hc_input_read(path, feed_loader, loader, progress, &ending, error);
    if (ending.is_cut)
        loader->run.ended = false;
    ok = ok && finish(loader, ending.has_writer, error);
    hc_loader_free(loader);
    if (!ok)
        g_prefix_error(error, "%s: ", name);
    return ok;
}

struct hc_profile *hc_profile_load(const char *const *paths, const struct hc_progress *progress,
                                   GError **error)
{
    struct hc_profile *profile = hc_profile_new();
    for (; *paths; paths++) {
        if (!load_path(profile, *paths, progress, error)) {
            hc_profile_free(profile);
            return NULL;
        }
    }
    return profile;
}
