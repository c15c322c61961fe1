/*
 * reader.c - parses jitlog records.
 *
 * A record does not give its length, so it is parsed on trial: if the bytes run out, the fields
 * read as zeros, nothing is kept, and it is tried again once enough more have come.
 */
#include "model/jitlog/reader.h"

#include <string.h>

/* Prefixes outlast their records, and there may be 256 of them. */
enum { MOST_PREFIX_MIB = 1 };

struct hc_jitlog_reader {
    hc_record_fn take;
    void *context;
    GByteArray *pending; /* from the start of a record */
    guint64 offset;      /* of that record in the log */
    size_t wanted;       /* it is known to be at least this long */

    guint word_size; /* 0 before the header */
    bool listed[G_MAXUINT16 + 1];
    GArray *slots; /* NULL before the first INIT_MERGE_POINT */
    GPtrArray *prefixes;
    GByteArray *items; /* the list in the record being read */
};

struct cursor {
    const guint8 *record;
    size_t available;
    size_t used; /* passes `available` when the bytes run out, and then stays */
    GError *error;
};

static bool ran_out(const struct cursor *in)
{
    return in->used > in->available;
}

static bool can_go_on(const struct cursor *in)
{
    return !ran_out(in) && !in->error;
}

/* The zeros that stand in for missing bytes are no fault of the log's. */
#define REFUSE(in, code, ...)                                                                      \
    (can_go_on(in) ? g_set_error(&(in)->error, HC_LOG_ERROR, code, __VA_ARGS__) : (void)0)

static inline struct hc_span get_bytes(struct cursor *in, size_t size)
{
    if (in->used + size > HC_MOST_RECORD_BYTES)
        REFUSE(in, HC_LOG_ERROR_LIMIT, "a string of %zu bytes passes the limit of %d MiB a record",
               size, HC_MOST_RECORD_BYTES >> 20);
    if (can_go_on(in))
        in->used += size;
    if (!can_go_on(in))
        return (struct hc_span){"", 0};
    return (struct hc_span){(const char *)in->record + in->used - size, size};
}

static inline guint64 get_number(struct cursor *in, size_t size)
{
    guint64 little = 0;
    struct hc_span span = get_bytes(in, size);
    if (can_go_on(in))
        memcpy(&little, span.bytes, size);
    return GUINT64_FROM_LE(little);
}

static struct hc_span get_text(struct cursor *in)
{
    return get_bytes(in, get_number(in, 4));
}

static void add_item(struct hc_jitlog_reader *reader, const void *item, size_t size)
{
    g_byte_array_append(reader->items, item, size);
}

static void get_header(struct cursor *in, struct hc_jitlog_record *record)
{
    guint version = get_number(in, 2);
    if (version != HC_JITLOG_VERSION)
        REFUSE(in, HC_LOG_ERROR_VERSION, "jitlog version %u is %s than the %d that hotcharge reads",
               version, version > HC_JITLOG_VERSION ? "later" : "earlier", HC_JITLOG_VERSION);
    record->header.is_32_bit = get_number(in, 1);
    record->header.machine = get_text(in);
}

static void get_op_names(struct hc_jitlog_reader *reader, struct cursor *in,
                         struct hc_jitlog_record *record)
{
    record->resop_meta.count = get_number(in, 2);
    for (guint i = 0; i < record->resop_meta.count && can_go_on(in); i++) {
        struct hc_op_name name = {.op = get_number(in, 2)};
        name.name = get_text(in);
        add_item(reader, &name, sizeof name);
    }
    record->resop_meta.names = (const void *)reader->items->data;
}

static void get_source(struct hc_jitlog_reader *reader, struct cursor *in,
                       struct hc_jitlog_record *record)
{
    record->source_code.file = get_text(in);
    record->source_code.count = get_number(in, 2);
    for (guint i = 0; i < record->source_code.count && can_go_on(in); i++) {
        struct hc_logged_line line = {.line = get_number(in, 2)};
        line.indent = get_number(in, 1);
        line.text = get_text(in);
        add_item(reader, &line, sizeof line);
    }
    record->source_code.lines = (const void *)reader->items->data;
}

static void get_op(const struct hc_jitlog_reader *reader, struct cursor *in,
                   struct hc_jitlog_record *record)
{
    record->resop.op = get_number(in, 2);
    if (!reader->listed[record->resop.op])
        REFUSE(in, HC_LOG_ERROR_DAMAGED, "op number %u was never listed", record->resop.op);
    record->resop.text = get_text(in);
    record->resop.descr =
        record->mark == HC_MARK_RESOP_DESCR ? get_number(in, reader->word_size) : 0;
    record->resop.failargs = get_text(in);
}

static void get_slots(struct cursor *in, struct hc_jitlog_record *record)
{
    struct hc_span span = get_bytes(in, get_number(in, 2) * sizeof(struct hc_slot));
    const struct hc_slot *slots = (const void *)span.bytes;
    record->init_merge_point.slots = slots;
    record->init_merge_point.count = span.size / sizeof *slots;
    for (guint i = 0; i < record->init_merge_point.count; i++)
        if (slots[i].type != 's' && slots[i].type != 'i')
            REFUSE(in, HC_LOG_ERROR_DAMAGED, "unknown slot type 0x%02x", slots[i].type);
}

static void get_prefix(const struct hc_jitlog_reader *reader, struct cursor *in,
                       struct hc_jitlog_record *record)
{
    record->common_prefix.slot = get_number(in, 1);
    if (record->common_prefix.slot >= reader->prefixes->len)
        REFUSE(in, HC_LOG_ERROR_DAMAGED, "a prefix for a slot that was never declared");
    record->common_prefix.prefix = get_text(in);
    if (record->common_prefix.prefix.size > MOST_PREFIX_MIB << 20)
        REFUSE(in, HC_LOG_ERROR_LIMIT, "a prefix is longer than the limit of %d MiB",
               MOST_PREFIX_MIB);
}

static struct hc_merge_value get_value(const struct hc_jitlog_reader *reader, struct cursor *in,
                                       guint slot)
{
    struct hc_merge_value value = {
        .slot = g_array_index(reader->slots, struct hc_slot, slot),
        .prefix = {"", 0},
        .rest = {"", 0},
    };
    guint form = get_number(in, 1);
    if (value.slot.type == 'i') {
        value.number = get_number(in, 8);
        return value;
    }
    if (form != HC_VALUE_WHOLE && form != HC_VALUE_AFTER_PREFIX && form != HC_VALUE_PREFIX_ONLY)
        REFUSE(in, HC_LOG_ERROR_DAMAGED, "unknown form 0x%02x of a merge point's value", form);
    GBytes *prefix = reader->prefixes->pdata[slot];
    if (form != HC_VALUE_WHOLE && prefix)
        value.prefix.bytes = g_bytes_get_data(prefix, &value.prefix.size);
    if (form != HC_VALUE_PREFIX_ONLY)
        value.rest = get_text(in);
    return value;
}

static void get_merge_point(struct hc_jitlog_reader *reader, struct cursor *in,
                            struct hc_jitlog_record *record)
{
    if (!reader->slots) {
        REFUSE(in, HC_LOG_ERROR_DAMAGED, "a merge point comes before its slots are declared");
        return;
    }
    for (guint slot = 0; slot < reader->slots->len && can_go_on(in); slot++) {
        struct hc_merge_value value = get_value(reader, in, slot);
        add_item(reader, &value, sizeof value);
    }
    record->merge_point.values = (const void *)reader->items->data;
    record->merge_point.count = reader->slots->len;
}

static void get_fields(struct hc_jitlog_reader *reader, struct cursor *in,
                       struct hc_jitlog_record *record)
{
    guint word = reader->word_size;
    switch (record->mark) {
    case HC_MARK_HEADER:
        get_header(in, record);
        break;
    case HC_MARK_RESOP_META:
        get_op_names(reader, in, record);
        break;
    case HC_MARK_SOURCE_CODE:
        get_source(reader, in, record);
        break;
    case HC_MARK_START_TRACE:
        record->start_trace.id = get_number(in, word);
        record->start_trace.type = get_text(in);
        record->start_trace.ref = get_number(in, word);
        record->start_trace.driver = get_text(in);
        break;
    case HC_MARK_TRACE:
    case HC_MARK_TRACE_OPT:
    case HC_MARK_TRACE_ASM:
    case HC_MARK_ABORT_TRACE:
        record->trace_id = get_number(in, word);
        break;
    case HC_MARK_INPUT_ARGS:
        record->input_args = get_text(in);
        break;
    case HC_MARK_RESOP:
    case HC_MARK_RESOP_DESCR:
        get_op(reader, in, record);
        break;
    case HC_MARK_INIT_MERGE_POINT:
        get_slots(in, record);
        break;
    case HC_MARK_COMMON_PREFIX:
        get_prefix(reader, in, record);
        break;
    case HC_MARK_MERGE_POINT:
        get_merge_point(reader, in, record);
        break;
    case HC_MARK_ASM_ADDR:
        record->asm_addr.start = get_number(in, word);
        record->asm_addr.end = get_number(in, word);
        break;
    case HC_MARK_ASM:
        record->code.offset = get_number(in, 2);
        record->code.bytes = get_text(in);
        break;
    case HC_MARK_STITCH_BRIDGE:
        record->stitch.descr = get_number(in, word);
        record->stitch.start = get_number(in, word);
        break;
    case HC_MARK_REDIRECT_ASSEMBLER:
        record->redirect.old_descr = get_number(in, word);
        record->redirect.new_descr = get_number(in, word);
        record->redirect.target = get_number(in, word);
        break;
    case HC_MARK_TMP_CALLBACK:
        record->tmp_callback.descr = get_number(in, word);
        record->tmp_callback.number = get_number(in, 8);
        break;
    case HC_MARK_COUNTER:
        record->counter.key = get_number(in, word);
        record->counter.type = get_number(in, 1);
        record->counter.count = get_number(in, 8);
        break;
    default:
        REFUSE(in, HC_LOG_ERROR_DAMAGED, "unknown mark 0x%02x", record->mark);
    }
}

/* Keeps what later records depend on. */
static void remember(struct hc_jitlog_reader *reader, const struct hc_jitlog_record *record)
{
    if (record->mark == HC_MARK_HEADER) {
        reader->word_size = record->header.is_32_bit ? 4 : 8;
    } else if (record->mark == HC_MARK_RESOP_META) {
        for (guint i = 0; i < record->resop_meta.count; i++)
            reader->listed[record->resop_meta.names[i].op] = true;
    } else if (record->mark == HC_MARK_INIT_MERGE_POINT) {
        g_clear_pointer(&reader->slots, g_array_unref);
        reader->slots =
            g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(struct hc_slot)),
                                record->init_merge_point.slots, record->init_merge_point.count);
        g_ptr_array_set_size(reader->prefixes, 0);
        g_ptr_array_set_size(reader->prefixes, reader->slots->len);
    } else if (record->mark == HC_MARK_COMMON_PREFIX) {
        struct hc_span prefix = record->common_prefix.prefix;
        void **kept = &reader->prefixes->pdata[record->common_prefix.slot];
        g_bytes_unref(*kept);
        *kept = g_bytes_new(prefix.bytes, prefix.size);
    }
}

static void read_record(struct hc_jitlog_reader *reader, struct cursor *in)
{
    struct hc_jitlog_record record = {.mark = get_number(in, 1)};
    if (!reader->word_size && record.mark != HC_MARK_HEADER)
        REFUSE(in, HC_LOG_ERROR_FORMAT, "not a jitlog: it has no header");
    if (reader->word_size && record.mark == HC_MARK_HEADER)
        REFUSE(in, HC_LOG_ERROR_DAMAGED, "a second header; give each log as a file of its own");
    if (reader->items->len)
        g_byte_array_set_size(reader->items, 0);
    get_fields(reader, in, &record);
    if (can_go_on(in)) {
        remember(reader, &record);
        reader->take(&record, reader->context, &in->error);
    }
}

bool hc_jitlog_reader_feed(struct hc_jitlog_reader *reader, const guint8 *bytes, size_t size,
                           GError **error)
{
    GByteArray *pending = g_byte_array_append(reader->pending, bytes, size);
    size_t done = 0;
    while (pending->len - done >= reader->wanted) {
        struct cursor in = {.record = pending->data + done, .available = pending->len - done};
        read_record(reader, &in);
        if (in.error) {
            g_propagate_prefixed_error(
                error, in.error, "%sat byte offset %" G_GUINT64_FORMAT ": ",
                in.error->code == HC_LOG_ERROR_DAMAGED ? "damaged record " : "", reader->offset);
            return false;
        }
        reader->wanted = ran_out(&in) ? in.used : 1;
        if (!ran_out(&in)) {
            done += in.used;
            reader->offset += in.used;
        }
    }
    if (done)
        g_byte_array_remove_range(pending, 0, done);
    return true;
}

bool hc_jitlog_reader_finish(const struct hc_jitlog_reader *reader, bool *cut, GError **error)
{
    *cut = reader->pending->len > 0;
    if (!reader->word_size && *cut)
        g_set_error(error, HC_LOG_ERROR, HC_LOG_ERROR_EMPTY,
                    "the log is cut short at byte offset %u, inside its header",
                    reader->pending->len);
    else if (!reader->word_size)
        g_set_error(error, HC_LOG_ERROR, HC_LOG_ERROR_EMPTY, "the log is empty (0 bytes)");
    return reader->word_size != 0;
}

guint64 hc_jitlog_reader_offset(const struct hc_jitlog_reader *reader)
{
    return reader->offset;
}

struct hc_jitlog_reader *hc_jitlog_reader_new(hc_record_fn take, void *context)
{
    struct hc_jitlog_reader *reader = g_new0(struct hc_jitlog_reader, 1);
    reader->take = take;
    reader->context = context;
    reader->pending = g_byte_array_new();
    reader->wanted = 1;
    reader->prefixes = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    reader->items = g_byte_array_new();
    return reader;
}

void hc_jitlog_reader_free(struct hc_jitlog_reader *reader)
{
    g_byte_array_unref(reader->pending);
    g_clear_pointer(&reader->slots, g_array_unref);
    g_ptr_array_unref(reader->prefixes);
    g_byte_array_unref(reader->items);
    g_free(reader);
}

char *hc_merge_value_text(const struct hc_merge_value *value)
{
    g_autoptr(GString) joined = g_string_new_len(value->prefix.bytes, value->prefix.size);
    g_string_append_len(joined, value->rest.bytes, value->rest.size);
    return g_utf8_make_valid(joined->str, joined->len);
}
