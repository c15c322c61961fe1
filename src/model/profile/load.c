/* load.c - follows a log's records, and adds its run to those already in the profile. */
#include "model/profile/load.h"

#include "model/profile/loader.h"
#include "model/profile/merge.h"

#include <elf.h>
#include <string.h>

static const double MOST_MEMORY_GIB = 2.5;

/* A generous guess at one module, object, node or the like, with its places in the tables. */
enum { BYTES_AN_ENTRY = 192 };

static bool starts_with(struct hc_span text, const char *start)
{
    return text.size >= strlen(start) && memcmp(text.bytes, start, strlen(start)) == 0;
}

static bool refuse_foreign(GError **error)
{
    g_set_error(error, HC_LOG_ERROR, HC_LOG_ERROR_FOREIGN,
                "this log holds a JIT's traces, such as PyPy writes, and no hotcharge profile");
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
    loader->compile = NULL;
    if (hc_load_snapshot_end(loader))
        hc_load_window_end(loader);
    loader->trace = id;
    loader->in_our_trace = starts_with(driver, HC_DRIVER_PREFIX);
    loader->seen_our_trace |= loader->in_our_trace;
}

static bool take_op(struct hc_loader *loader, enum hc_op op, struct hc_span text, GError **error)
{
    if (op == HC_OPS || !loader->in_our_trace)
        return true;
    hc_arguments_split(&loader->arguments, hc_op_names[op], text);
    hc_load_op(loader, op);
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
        g_autoptr(GBytes) code = g_bytes_new(record->code.bytes.bytes, record->code.bytes.size);
        hc_catalog_set_code(loader->catalog, compile, code);
    } else if (record->mark == HC_MARK_REDIRECT_ASSEMBLER &&
               record->redirect.new_descr == hc_entry_descr(loader->trace)) {
        guint32 trace = (record->redirect.old_descr - hc_entry_descr(0)) / 2;
        const struct hc_compile *replaced =
            g_hash_table_lookup(loader->ids[HC_COMPILES], GUINT_TO_POINTER(trace));
        if (replaced != compile)
            compile->replaces = replaced;
    }
}

static guint16 machine_named(struct hc_span name)
{
    if (starts_with(name, "x86_64"))
        return EM_X86_64;
    return starts_with(name, "aarch64") ? EM_AARCH64 : EM_NONE;
}

static bool take_record(const struct hc_jitlog_record *record, void *context, GError **error)
{
    struct hc_loader *loader = context;
    switch (record->mark) {
    case HC_MARK_HEADER:
        loader->machine = machine_named(record->header.machine);
        return true;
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
    const struct hc_catalog *catalog = loader->catalog;
    const struct hc_window *sum = &loader->profile->sum;
    guint64 entries = hc_catalog_size(catalog) + sum->named_nodes->len + sum->losses.all->len +
                      sum->notes.all->len + sum->process_times->len + sum->triggers->len +
                      (loader->snapshot ? loader->snapshot->len : 0);
    const GArray *counts = loader->profile->cpu_counts;
    return entries * BYTES_AN_ENTRY + (counts ? counts->len * sizeof(struct hc_cpu_count) : 0) +
           sum->samples->len * sizeof(struct hc_sample) + sum->waits->len * sizeof(struct hc_wait) +
           catalog->text_bytes + catalog->code_bytes + loader->note_bytes;
}

static bool check_memory(struct hc_loader *loader, GError **error)
{
    guint64 bytes = bytes_used(loader);
    if (bytes > (guint64)(MOST_MEMORY_GIB * (1 << 30)))
        g_set_error(error, HC_LOG_ERROR, HC_LOG_ERROR_LIMIT,
                    "the profile needs more than the limit of %g GiB of memory", MOST_MEMORY_GIB);
    else if (!hc_headroom_allows(&loader->headroom, bytes))
        g_set_error(error, HC_LOG_ERROR, HC_LOG_ERROR_LIMIT, "the profile needs " HC_NO_HEADROOM);
    else
        return true;
    g_prefix_error(error, "at byte offset %" G_GUINT64_FORMAT ": ",
                   hc_jitlog_reader_offset(loader->reader));
    return false;
}

void hc_loader_keep_sums(struct hc_loader *loader)
{
    loader->keeps_sums = true;
}

void hc_loader_observe(struct hc_loader *loader, struct hc_log_observer observer)
{
    loader->observer = observer;
}

bool hc_loader_feed(struct hc_loader *loader, const guint8 *bytes, size_t size, GError **error)
{
    if (!hc_jitlog_reader_feed(loader->reader, bytes, size, error))
        return false;
    hc_load_window_end(loader);
    return check_memory(loader, error);
}

static bool finish(struct hc_loader *loader, bool has_writer, GError **error)
{
    bool partial_record = false;
    if (!hc_jitlog_reader_finish(loader->reader, &partial_record, error))
        return false;
    if (loader->trace && !loader->seen_our_trace)
        return refuse_foreign(error);
    if (loader->has_ended ? partial_record : !has_writer) {
        g_autofree char *detail = g_strdup_printf(
            "%s stops at byte offset %" G_GUINT64_FORMAT ", %s", loader->name,
            hc_jitlog_reader_offset(loader->reader),
            partial_record ? "where a partial record was dropped" : "before its end");
        hc_notes_add(&loader->window.notes, HC_KEY_LOG_CUT, detail, 1);
        loader->has_ended = false;
    }
    hc_load_window_end(loader);
    return true;
}

bool hc_loader_finish(struct hc_loader *loader, GError **error)
{
    return finish(loader, false, error);
}

bool hc_loader_is_rotated(const struct hc_loader *loader, guint64 *start_ns)
{
    *start_ns = loader->start_ns;
    return loader->series != 0;
}

bool hc_loader_has_forgotten(const struct hc_loader *loader)
{
    return loader->has_forgotten;
}

void hc_loader_keep(const struct hc_loader *loader, struct hc_sweep *sweep)
{
    for (int kind = 0; kind < HC_FINGERPRINTS; kind++) {
        GHashTableIter ids;
        g_hash_table_iter_init(&ids, loader->ids[kind]);
        for (void *entry; g_hash_table_iter_next(&ids, NULL, &entry);)
            hc_sweep_keep(sweep, kind, entry);
    }
    for (guint i = 0; loader->snapshot && i < loader->snapshot->len; i++)
        hc_sweep_keep(sweep, HC_OBJECTS,
                      g_array_index(loader->snapshot, struct hc_charge, i).object);
    hc_sweep_keep(sweep, HC_COMPILES, loader->compile);
}

static void continue_from(struct hc_loader *loader, const struct hc_window *earlier, bool is_first)
{
    hc_window_init(&loader->window);
    loader->window.command = earlier->command;
    loader->window.period_ns = earlier->period_ns;
    memcpy(loader->window.settings, earlier->settings, sizeof earlier->settings);
    loader->keeps_earlier_command = *earlier->command;
    loader->keeps_earlier_period = earlier->period_ns;
    loader->earlier_have_ended = is_first || earlier->ended;
    loader->earlier_have_kernel_times = is_first || earlier->has_kernel_times;
    loader->earlier_waits = loader->waits_when_shortened = earlier->waits->len;
    loader->lost_earlier = hc_notes_total(&earlier->losses);
    loader->note_counts = hc_notes_total(&earlier->notes);
}

struct hc_loader *hc_loader_new(struct hc_profile *profile, const char *name)
{
    struct hc_loader *loader = g_new0(struct hc_loader, 1);
    loader->profile = profile;
    loader->catalog = profile->catalog;
    loader->name = g_strdup(name);
    loader->reader = hc_jitlog_reader_new(take_record, loader);
    loader->arguments.storage = g_string_new(NULL);
    memset(loader->ops, HC_OPS, sizeof loader->ops);
    for (int kind = 0; kind < HC_FINGERPRINTS; kind++)
        loader->ids[kind] = g_hash_table_new(NULL, NULL);
    loader->nodes_in_order = g_ptr_array_new();
    loader->merge = hc_merge_new(profile->catalog);
    loader->rebuilt = g_hash_table_new(NULL, NULL);
    continue_from(loader, &profile->sum, profile->logs++ == 0);
    g_clear_pointer(&profile->sum.charges, g_array_unref);
    return loader;
}

void hc_loader_free(struct hc_loader *loader)
{
    if (!loader)
        return;
    g_free(loader->name);
    hc_window_clear(&loader->window);
    hc_jitlog_reader_free(loader->reader);
    g_string_free(loader->arguments.storage, TRUE);
    for (int kind = 0; kind < HC_FINGERPRINTS; kind++)
        g_hash_table_unref(loader->ids[kind]);
    g_ptr_array_unref(loader->nodes_in_order);
    hc_merge_free(loader->merge);
    g_hash_table_unref(loader->rebuilt);
    g_clear_pointer(&loader->snapshot, g_array_unref);
    g_free(loader);
}

static bool feed_loader(const guint8 *bytes, size_t size, void *loader, GError **error)
{
    return hc_loader_feed(loader, bytes, size, error);
}

static bool load_path(struct hc_profile *profile, struct hc_series_set *series_set,
                      const char *path, bool keeps_sums, const struct hc_progress *progress,
                      GError **error)
{
    const char *name = hc_input_name(path);
    struct hc_loader *loader = hc_loader_new(profile, name);
    struct hc_input_ending ending = {0};
    loader->series_set = series_set;
    loader->keeps_sums = keeps_sums;
    bool ok = hc_input_read(path, feed_loader, loader, progress, &ending, error);
    if (ending.is_cut)
        loader->has_ended = false;
    ok = ok && finish(loader, ending.has_writer, error);
    hc_series_add_log(series_set, profile, name, loader->series, loader->start_ns);
    hc_loader_free(loader);
    if (!ok)
        g_prefix_error(error, "%s: ", name);
    return ok;
}

static struct hc_profile *load_paths(const char *const *paths, bool keeps_sums,
                                     const struct hc_progress *progress, GError **error)
{
    struct hc_profile *profile = hc_profile_new();
    struct hc_series_set *series_set = hc_series_set_new();
    if (!keeps_sums)
        profile->cpu_counts = g_array_new(FALSE, FALSE, sizeof(struct hc_cpu_count));
    while (*paths && load_path(profile, series_set, *paths, keeps_sums, progress, error))
        paths++;
    if (*paths || !hc_series_align(series_set, profile, error))
        g_clear_pointer(&profile, hc_profile_free);
    hc_series_set_free(series_set);
    return profile;
}

struct hc_profile *hc_profile_load(const char *const *paths, const struct hc_progress *progress,
                                   GError **error)
{
    return load_paths(paths, false, progress, error);
}

struct hc_profile *hc_profile_load_sums(const char *const *paths,
                                        const struct hc_progress *progress, GError **error)
{
    return load_paths(paths, true, progress, error);
}
