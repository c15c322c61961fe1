/*
 * load.c - follows a log's records, and links its counters, guards and code to its traces.
 *
 * Ids recur after a fork, and descr numbers and addresses when memory is reused, so each names its
 * latest definition. One that names nothing is no fault: logging may have begun late.
 */
#include "views/traces/traces.h"

#include "model/jitlog/headroom.h"
#include "model/jitlog/reader.h"
#include "model/profile/ops.h"
#include "model/profile/profile.h"

#include <string.h>

enum { MOST_MEMORY_MIB = 512 };

/* Generous guesses, which include places in the tables and, for an operation, showing it. */
enum { BYTES_PER_TRACE = 384, BYTES_PER_LINK = 64, BYTES_PER_OPERATION = 1024 };

G_STATIC_ASSERT(sizeof(void *) == sizeof(guint64)); /* a log's words are the tables' keys */

struct loader {
    struct hc_traces *traces;
    const guint64 *detailed;
    const char *op_names[G_MAXUINT16 + 1];
    GHashTable *trace_by_id;
    GHashTable *trace_by_address;
    GHashTable *branch_by_descr;
    GHashTable *stitched_by_descr; /* apart: a later guard with no bridge must not hide one */

    struct hc_trace *trace;       /* that records go to, or NULL */
    struct hc_trace_stage *stage; /* the same */
    const struct hc_branch *from; /* the guard at which the trace's recording began, or NULL */
    struct hc_operation next;     /* what the records so far say of the stage's next operation */
    bool seen_end;

    guint64 bytes_kept;
    struct hc_headroom headroom;
    GError *error; /* the first fault in the record being read */
};

static void *key(guint64 word)
{
    return GSIZE_TO_POINTER(word);
}

#define REFUSE(loader, code, ...)                                                                  \
    ((loader)->error ? (void)0 : g_set_error(&(loader)->error, HC_LOG_ERROR, code, __VA_ARGS__))

static void spend(struct loader *loader, guint64 bytes)
{
    loader->bytes_kept += bytes;
    if (loader->bytes_kept > (guint64)MOST_MEMORY_MIB << 20)
        REFUSE(loader, HC_LOG_ERROR_LIMIT,
               "the traces need more than the limit of %d MiB of memory", MOST_MEMORY_MIB);
    else if (!hc_headroom_allows(&loader->headroom, loader->bytes_kept))
        REFUSE(loader, HC_LOG_ERROR_LIMIT, "the traces need " HC_NO_HEADROOM);
}

/* Repeats count too, which bounds the time that a long prefix can cost. */
static const char *keep_value(struct loader *loader, const struct hc_merge_value *value)
{
    size_t size = value->prefix.size + value->rest.size;

    if (size > HC_MOST_TEXT_BYTES)
        REFUSE(loader, HC_LOG_ERROR_LIMIT, "a string is longer than the limit of %d MiB",
               HC_MOST_TEXT_BYTES >> 20);
    if (loader->error)
        return "";

    g_autofree char *text = hc_merge_value_text(value);
    spend(loader, strlen(text));
    return g_string_chunk_insert_const(loader->traces->texts, text);
}

static const char *keep_text(struct loader *loader, struct hc_span text)
{
    return keep_value(loader, &(struct hc_merge_value){.prefix = {"", 0}, .rest = text});
}

static void link_word(struct loader *loader, GHashTable *table, guint64 word, void *thing)
{
    if (g_hash_table_insert(table, key(word), thing))
        spend(loader, BYTES_PER_LINK);
}

static struct hc_branch *add_branch(struct loader *loader, struct hc_branch branch)
{
    struct hc_branch *copy = g_memdup2(&branch, sizeof branch);

    g_ptr_array_add(loader->traces->branches, copy);
    spend(loader, BYTES_PER_LINK);
    return copy;
}

static enum hc_trace_kind kind_of(const struct hc_trace *trace)
{
    if (!g_str_has_prefix(trace->driver, HC_DRIVER_PREFIX))
        return trace->is_loop ? HC_TRACE_LOOP : HC_TRACE_BRIDGE;
    if (trace->is_loop)
        return HC_TRACE_OBJECT;
    return g_str_equal(trace->driver, HC_DRIVER_PREFIX "compile") ? HC_TRACE_COMPILE
                                                                  : HC_TRACE_JOURNAL;
}

static void start_trace(struct loader *loader, const struct hc_jitlog_record *record)
{
    struct hc_trace *trace = g_new0(struct hc_trace, 1);
    const char *type = keep_text(loader, record->start_trace.type);

    trace->id = record->start_trace.id;
    trace->is_loop = g_str_equal(type, "loop");
    trace->driver = keep_text(loader, record->start_trace.driver);
    trace->kind = kind_of(trace);
    if (!trace->is_loop && !g_str_equal(type, "bridge"))
        REFUSE(loader, HC_LOG_ERROR_DAMAGED, "a trace is neither a loop nor a bridge");
    if (trace->id > G_MAXINT64)
        REFUSE(loader, HC_LOG_ERROR_DAMAGED, "a trace's id is negative");

    g_ptr_array_add(loader->traces->ranked, trace);
    spend(loader, BYTES_PER_TRACE);
    loader->traces->is_profile |= g_str_has_prefix(trace->driver, HC_DRIVER_PREFIX);
    loader->traces->repeated_ids +=
        !g_hash_table_insert(loader->trace_by_id, key(trace->id), trace);
    loader->trace = trace;
    loader->stage = NULL;
    loader->from = g_hash_table_lookup(loader->branch_by_descr, key(record->start_trace.ref));
}

/* The id need not be the latest trace's: a forked child's records mix with its parent's. */
static void start_stage(struct loader *loader, guint64 id, enum hc_stage stage)
{
    loader->trace = g_hash_table_lookup(loader->trace_by_id, key(id));
    loader->stage = loader->trace ? &loader->trace->stages[stage] : NULL;
    loader->next = (struct hc_operation){.starts_pass = true};
    if (!loader->stage || loader->stage->present)
        return;
    loader->stage->present = true;
    if (loader->detailed && *loader->detailed == id) {
        loader->stage->operations = g_array_new(FALSE, FALSE, sizeof(struct hc_operation));
        spend(loader, BYTES_PER_OPERATION);
    }
}

/* An aborted bridge is never stitched, so only its start says which guard it was for. */
static void abort_trace(struct loader *loader, guint64 id)
{
    struct hc_trace *trace = g_hash_table_lookup(loader->trace_by_id, key(id));

    if (!trace)
        return;
    trace->aborted = true;
    if (trace == loader->trace && !trace->is_loop && loader->from && !loader->from->is_label)
        trace->parent = loader->from->holder;
}

static void take_merge_point(struct loader *loader, const struct hc_merge_value *values,
                             guint count)
{
    struct hc_trace_stage *stage = loader->stage;
    struct hc_position position = {0};

    if (!stage || (hc_position_is_known(&stage->start) && !stage->operations))
        return;
    for (const struct hc_merge_value *value = values; value < values + count; value++) {
        bool is_text = value->slot.type == 's';

        if (value->slot.meaning == HC_SLOT_LINE && value->number <= G_MAXUINT32)
            position.line = value->number;
        else if (value->slot.meaning == HC_SLOT_FILE && is_text)
            position.file = keep_value(loader, value);
        else if (value->slot.meaning == HC_SLOT_SCOPE && is_text)
            position.scope = keep_value(loader, value);
        else if (value->slot.meaning == HC_SLOT_OPCODE && is_text)
            position.opcode = keep_value(loader, value);
    }
    if (!hc_position_is_known(&stage->start))
        stage->start = position;
    loader->next.position = position;
}

/* Nothing is quoted, and a descr's text may hold commas; those that do start with "<". */
static const char *comma_before_descr(struct hc_span text)
{
    const char *comma = memmem(text.bytes, text.size, ",<", 2);

    return comma ? comma : memrchr(text.bytes, ',', text.size);
}

/* Text that is kept once, but is shown again with each operation. */
static size_t shared_bytes(const struct hc_operation *operation)
{
    const struct hc_position *position = &operation->position;
    const char *texts[] = {operation->name, position->scope, position->file, position->opcode};
    size_t sum = 0;

    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        sum += texts[i] ? strlen(texts[i]) : 0;
    return sum;
}

static void keep_operation(struct loader *loader, const struct hc_jitlog_record *record,
                           const struct hc_branch *branch)
{
    struct hc_operation operation = loader->next;
    struct hc_span text = record->resop.text;
    const char *comma = record->mark == HC_MARK_RESOP_DESCR ? comma_before_descr(text) : NULL;

    if (comma) {
        size_t before = comma - text.bytes;

        operation.descr = keep_text(loader, (struct hc_span){comma + 1, text.size - before - 1});
        operation.descr_number = record->resop.descr;
        text.size = before;
    }
    comma = memchr(text.bytes, ',', text.size);

    size_t result_size = comma ? (size_t)(comma - text.bytes) : text.size;
    size_t skipped = MIN(result_size + 1, text.size);
    const char *result = keep_text(loader, (struct hc_span){text.bytes, result_size});

    operation.name = loader->op_names[record->resop.op];
    operation.result = g_str_equal(result, "?") ? "" : result;
    operation.arguments =
        keep_text(loader, (struct hc_span){text.bytes + skipped, text.size - skipped});
    operation.failargs = keep_text(loader, record->resop.failargs);
    operation.branch = branch;
    g_array_append_val(loader->stage->operations, operation);
    spend(loader, BYTES_PER_OPERATION + shared_bytes(&operation));
    loader->next = (struct hc_operation){.position = operation.position};
}

static const struct hc_branch *define_branch(struct loader *loader, const char *name, guint64 descr)
{
    bool is_label = g_str_equal(name, "label");

    if (!is_label && strncmp(name, "guard", strlen("guard")) != 0)
        return NULL;

    struct hc_branch *branch =
        add_branch(loader, (struct hc_branch){.holder = loader->trace, .is_label = is_label});
    link_word(loader, loader->branch_by_descr, descr, branch);
    return branch;
}

static void take_operation(struct loader *loader, const struct hc_jitlog_record *record)
{
    const char *name = loader->op_names[record->resop.op];
    const struct hc_branch *branch = NULL;

    if (!loader->stage)
        return;
    loader->stage->length++;
    if (loader->trace->kind == HC_TRACE_JOURNAL && g_str_equal(name, hc_op_names[HC_OP_END]))
        loader->seen_end = true;
    if (record->mark == HC_MARK_RESOP_DESCR &&
        loader->stage == &loader->trace->stages[HC_STAGE_ASM])
        branch = define_branch(loader, name, record->resop.descr);
    if (loader->stage->operations)
        keep_operation(loader, record, branch);
}

static guint64 sum_of(struct loader *loader, guint64 sum, guint64 more)
{
    if (more <= G_MAXINT64 - sum)
        return sum + more;
    REFUSE(loader, HC_LOG_ERROR_LIMIT, "a total passes the limit of 2^63 - 1");
    return sum;
}

static void take_code_range(struct loader *loader, guint64 start, guint64 end)
{
    struct hc_trace *trace = loader->trace;

    if (!trace)
        return;
    link_word(loader, loader->trace_by_address, start, trace);
    if (end > start)
        trace->code_bytes = sum_of(loader, trace->code_bytes, end - start);
    /* PyPy calls a function's entry a bridge too. A stitch will tell if this one is real. */
    if (trace->kind == HC_TRACE_BRIDGE && !trace->parent && !loader->from)
        trace->kind = HC_TRACE_ENTRY;
}

static void stitch(struct loader *loader, guint64 descr, guint64 address)
{
    struct hc_branch *guard = g_hash_table_lookup(loader->branch_by_descr, key(descr));
    struct hc_trace *bridge = g_hash_table_lookup(loader->trace_by_address, key(address));

    if (!bridge)
        return;
    if (!guard || guard->is_label)
        guard = add_branch(loader, (struct hc_branch){0});
    else if (!guard->bridge) /* it may have been counted before it was stitched */
        bridge->count = sum_of(loader, bridge->count, guard->count);
    guard->bridge = bridge;
    bridge->parent = guard->holder;
    if (guard->holder)
        guard->holder->bridge_driver = bridge->driver;
    if (bridge->kind == HC_TRACE_ENTRY)
        bridge->kind = HC_TRACE_BRIDGE;
    link_word(loader, loader->stitched_by_descr, descr, guard);
}

/* PyPy gives the target's address, and hotcharge its id. */
static void redirect(struct loader *loader, guint64 old_descr, guint64 target)
{
    const struct hc_branch *old = g_hash_table_lookup(loader->branch_by_descr, key(old_descr));
    const struct hc_trace *trace = g_hash_table_lookup(loader->trace_by_address, key(target));

    if (!trace)
        trace = g_hash_table_lookup(loader->trace_by_id, key(target));
    if (old && old->is_label && old->holder != trace)
        old->holder->replaced_by = trace;
}

/* Returns false if the log has nothing that `word` names. */
static bool add_count(struct loader *loader, char type, guint64 word, guint64 count)
{
    if (type == 'e') {
        struct hc_trace *trace = g_hash_table_lookup(loader->trace_by_id, key(word));

        if (trace)
            trace->count = sum_of(loader, trace->count, count);
        return trace != NULL;
    }
    if (type != 'b' && type != 'l')
        REFUSE(loader, HC_LOG_ERROR_DAMAGED, "unknown counter type 0x%02x", (guint8)type);

    struct hc_branch *branch =
        type == 'b' ? g_hash_table_lookup(loader->stitched_by_descr, key(word)) : NULL;
    if (!branch)
        branch = g_hash_table_lookup(loader->branch_by_descr, key(word));
    if (!branch || branch->is_label != (type == 'l'))
        return false;
    branch->count = sum_of(loader, branch->count, count);
    if (branch->is_label)
        branch->holder->iterations = MAX(branch->holder->iterations, branch->count);
    else if (branch->bridge)
        branch->bridge->count = sum_of(loader, branch->bridge->count, count);
    return true;
}

static bool take_record(const struct hc_jitlog_record *record, void *context, GError **error)
{
    struct loader *loader = context;

    switch (record->mark) {
    case HC_MARK_HEADER:
        loader->traces->machine = keep_text(loader, record->header.machine);
        break;
    case HC_MARK_RESOP_META:
        for (guint i = 0; i < record->resop_meta.count; i++)
            loader->op_names[record->resop_meta.names[i].op] =
                keep_text(loader, record->resop_meta.names[i].name);
        break;
    case HC_MARK_START_TRACE:
        start_trace(loader, record);
        break;
    case HC_MARK_TRACE:
    case HC_MARK_TRACE_OPT:
    case HC_MARK_TRACE_ASM:
        start_stage(loader, record->trace_id, record->mark - HC_MARK_TRACE);
        break;
    case HC_MARK_ABORT_TRACE:
        abort_trace(loader, record->trace_id);
        break;
    case HC_MARK_INPUT_ARGS:
        if (loader->stage && loader->stage->operations)
            loader->next.inputs = keep_text(loader, record->input_args);
        break;
    case HC_MARK_MERGE_POINT:
        take_merge_point(loader, record->merge_point.values, record->merge_point.count);
        break;
    case HC_MARK_RESOP:
    case HC_MARK_RESOP_DESCR:
        take_operation(loader, record);
        break;
    case HC_MARK_ASM_ADDR:
        take_code_range(loader, record->asm_addr.start, record->asm_addr.end);
        break;
    case HC_MARK_STITCH_BRIDGE:
        stitch(loader, record->stitch.descr, record->stitch.start);
        break;
    case HC_MARK_REDIRECT_ASSEMBLER:
        redirect(loader, record->redirect.old_descr, record->redirect.target);
        break;
    case HC_MARK_COUNTER:
        loader->traces->has_counters = true;
        if (!add_count(loader, record->counter.type, record->counter.key, record->counter.count))
            loader->traces->stray_counters++;
        break;
    default:
        break;
    }
    if (!loader->error)
        return true;
    g_propagate_error(error, g_steal_pointer(&loader->error));
    return false;
}

/* Only compiled code is counted, but the optimiser's guards and labels are the same ones. */
static void share_branches_with_opt(struct hc_trace *trace)
{
    const GArray *compiled = trace->stages[HC_STAGE_ASM].operations;
    const GArray *optimised = trace->stages[HC_STAGE_OPT].operations;

    if (!compiled || !optimised)
        return;

    g_autoptr(GHashTable) branches = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < compiled->len; i++) {
        const struct hc_operation *operation = &g_array_index(compiled, struct hc_operation, i);

        if (operation->branch)
            g_hash_table_insert(branches, key(operation->descr_number), (void *)operation);
    }
    for (guint i = 0; i < optimised->len; i++) {
        struct hc_operation *operation = &g_array_index(optimised, struct hc_operation, i);
        const struct hc_operation *same =
            g_hash_table_lookup(branches, key(operation->descr_number));

        /* A jump has the descr of its label. */
        if (same && operation->descr && !g_str_equal(operation->name, "jump"))
            operation->branch = same->branch;
    }
}

static int by_falling_count(const void *one, const void *other)
{
    const struct hc_trace *a = *(struct hc_trace *const *)one;
    const struct hc_trace *b = *(struct hc_trace *const *)other;

    if (a->count != b->count)
        return a->count < b->count ? 1 : -1;
    return (a->iterations < b->iterations) - (a->iterations > b->iterations);
}

static bool feed(const guint8 *bytes, size_t size, void *reader, GError **error)
{
    return hc_jitlog_reader_feed(reader, bytes, size, error);
}

static bool read_log(struct loader *loader, const char *path, const struct hc_progress *progress,
                     GError **error)
{
    struct hc_traces *traces = loader->traces;
    struct hc_jitlog_reader *reader = hc_jitlog_reader_new(take_record, loader);
    bool partial_record = false;
    struct hc_input_ending ending = {0};
    bool ok = hc_input_read(path, feed, reader, progress, &ending, error) &&
              hc_jitlog_reader_finish(reader, &partial_record, error);

    traces->is_growing = ending.has_writer && !loader->seen_end;
    traces->cut = !traces->is_growing &&
                  (ending.is_cut || partial_record || (traces->is_profile && !loader->seen_end));
    traces->end_offset = hc_jitlog_reader_offset(reader);
    hc_jitlog_reader_free(reader);
    return ok;
}

struct hc_traces *hc_traces_load(const char *path, const guint64 *detailed,
                                 const struct hc_progress *progress, GError **error)
{
    struct hc_traces *traces = g_new0(struct hc_traces, 1);
    g_autofree struct loader *loader = g_new0(struct loader, 1);
    GHashTable **tables[] = {&loader->trace_by_id, &loader->trace_by_address,
                             &loader->branch_by_descr, &loader->stitched_by_descr};

    traces->texts = g_string_chunk_new(1 << 16);
    traces->name = g_string_chunk_insert(traces->texts, hc_input_name(path));
    traces->ranked = g_ptr_array_new_with_free_func(g_free);
    traces->branches = g_ptr_array_new_with_free_func(g_free);
    loader->traces = traces;
    loader->detailed = detailed;
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        *tables[i] = g_hash_table_new(NULL, NULL);

    bool ok = read_log(loader, path, progress, error);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(*tables[i]);
    if (!ok) {
        g_prefix_error(error, "%s: ", traces->name);
        hc_traces_free(traces);
        return NULL;
    }
    for (guint i = 0; i < traces->ranked->len; i++)
        share_branches_with_opt(traces->ranked->pdata[i]);
    g_ptr_array_sort(traces->ranked, by_falling_count);
    return traces;
}
