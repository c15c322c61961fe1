/*
 * pprof.c - the gzipped profile.proto that pprof reads.
 *
 * A message's fields may come in any order, so each string, function and location is written when
 * it is first needed, and the profile is compressed as it grows.
 */
#include "views/export/formats.h"

#include "model/profile/weighing.h"
#include "views/display/text.h"
#include "views/export/gzip.h"
#include "views/export/numbering.h"
#include "views/export/protobuf.h"
#include "views/shared/lines.h"
#include "views/shared/modules.h"
#include "views/shared/warnings.h"

#include <string.h>

/* The field numbers of profile.proto. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE,
    PROFILE_MAPPING,
    PROFILE_LOCATION,
    PROFILE_FUNCTION,
    PROFILE_STRING,
    PROFILE_TIME = 9,
    PROFILE_DURATION,
    PROFILE_PERIOD_TYPE,
    PROFILE_PERIOD,
    PROFILE_COMMENT,
};
enum { VALUE_TYPE = 1, VALUE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum {
    MAPPING_ID = 1,
    MAPPING_LIMIT = 3,
    MAPPING_FILE = 5,
    MAPPING_BUILD_ID,
    HAS_FUNCTIONS,
    HAS_INLINE_FRAMES = 10
};
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4, FUNCTION_START_LINE };

enum { CHUNK_BYTES = 1 << 16 };

struct writer {
    FILE *stream;
    FILE *gzip;
    GByteArray *pending; /* fields of the profile that are not yet compressed */
    GHashTable *strings; /* by address: the profile keeps one copy of each text */
    GHashTable *functions;
    GHashTable *locations;
    guint *location_of_node;
    const char **file_of_node;
    GStringChunk *id_texts;
};

static void compress_pending(struct writer *writer)
{
    fwrite(writer->pending->data, 1, writer->pending->len, writer->gzip);
    g_byte_array_set_size(writer->pending, 0);
}

/* The index of a text in the string table. The text must outlive the writer. */
static guint string_of(struct writer *writer, const char *text)
{
    guint number;

    if (!*text)
        return 0;
    if (hc_numbering_add(writer->strings, (struct hc_tuple){{(uintptr_t)text}}, &number)) {
        g_autofree char *harmless = hc_text_harmless(text);

        hc_protobuf_bytes(writer->pending, PROFILE_STRING, harmless, strlen(harmless));
    }
    return number;
}

static void add_value_type(struct writer *writer, guint field, const char *type, const char *unit)
{
    GByteArray *message = g_byte_array_new();

    hc_protobuf_number(message, VALUE_TYPE, string_of(writer, type));
    hc_protobuf_number(message, VALUE_UNIT, string_of(writer, unit));
    hc_protobuf_take(writer->pending, field, message);
}

static void add_mapping(struct writer *writer, const struct hc_module *module)
{
    GByteArray *message = g_byte_array_new();

    hc_protobuf_number(message, MAPPING_ID, module->index + 1);
    /* A mapping of all memory tells pprof that addresses are already the file's own. */
    hc_protobuf_number(message, MAPPING_LIMIT, G_MAXUINT64);
    hc_protobuf_number(message, MAPPING_FILE,
                       string_of(writer, *module->path ? module->path : module->name));
    hc_protobuf_number(message, MAPPING_BUILD_ID, string_of(writer, module->build_id));
    /* Already symbolized in every way, so that pprof does not go looking for the file. */
    for (guint field = HAS_FUNCTIONS; field <= HAS_INLINE_FRAMES; field++)
        hc_protobuf_number(message, field, true);
    hc_protobuf_take(writer->pending, PROFILE_MAPPING, message);
}

/* pprof takes the first mapping for the program, so libraries go last. */
static void add_mappings(struct writer *writer, const GPtrArray *modules, bool programs)
{
    for (guint i = 0; i < modules->len; i++) {
        const struct hc_module *module = modules->pdata[i];

        if (hc_is_program(module) == programs)
            add_mapping(writer, module);
    }
}

/* No system name: given one equal to the name, pprof would strip that of all in <> and (). */
static guint function_of(struct writer *writer, const char *name, const char *file, guint32 line)
{
    guint name_index = string_of(writer, *name ? name : HC_NAME_MISSING);
    guint file_index = string_of(writer, file);
    struct hc_tuple function = {{name_index, file_index, line}};
    guint id;

    if (hc_numbering_add(writer->functions, function, &id)) {
        GByteArray *message = g_byte_array_new();

        hc_protobuf_number(message, FUNCTION_ID, id);
        hc_protobuf_number(message, FUNCTION_NAME, name_index);
        hc_protobuf_number(message, FUNCTION_FILE, file_index);
        hc_protobuf_number(message, FUNCTION_START_LINE, line);
        hc_protobuf_take(writer->pending, PROFILE_FUNCTION, message);
    }
    return id;
}

/* A line is in its function's file, so lines that came from another need a function of their own.
 */
static guint location_at(struct writer *writer, const struct hc_node *node, guint64 address)
{
    const struct hc_object *object = node->object;
    const char *file = writer->file_of_node[node->index];
    struct hc_tuple place = {{(guint64)object->index << 32 | node->line, (uintptr_t)file, address}};
    guint id;

    if (hc_numbering_add(writer->locations, place, &id)) {
        GByteArray *location = g_byte_array_new();
        GByteArray *line = g_byte_array_new();

        hc_protobuf_number(
            line, LINE_FUNCTION,
            function_of(writer, object->name, file, file == object->file ? object->line : 0));
        hc_protobuf_number(line, LINE_NUMBER, node->line);
        hc_protobuf_number(location, LOCATION_ID, id);
        if (object->module)
            hc_protobuf_number(location, LOCATION_MAPPING, object->module->index + 1);
        if (address)
            hc_protobuf_number(location, LOCATION_ADDRESS, address);
        hc_protobuf_take(location, LOCATION_LINE, line);
        hc_protobuf_take(writer->pending, PROFILE_LOCATION, location);
    }
    return id;
}

/* The log has no addresses of calls. */
static guint location_of_caller(struct writer *writer, const struct hc_node *node)
{
    guint *id = &writer->location_of_node[node->index];

    if (!*id)
        *id = location_at(writer, node, 0);
    return *id;
}

static void add_label(struct writer *writer, GByteArray *sample, const char *key, const char *text)
{
    if (!*text)
        return;

    GByteArray *label = g_byte_array_new();
    hc_protobuf_number(label, LABEL_KEY, string_of(writer, key));
    hc_protobuf_number(label, LABEL_TEXT, string_of(writer, text));
    hc_protobuf_take(sample, SAMPLE_LABEL, label);
}

/* As text, since pprof takes a number for an amount, and scales it. */
static const char *id_text(struct writer *writer, guint32 id)
{
    g_autofree char *text = g_strdup_printf("%u", id);

    return g_string_chunk_insert_const(writer->id_texts, text);
}

static void add_sample(struct writer *writer, const struct hc_sample *row, const char *wait_kind)
{
    GByteArray *sample = g_byte_array_new();
    GByteArray *locations = g_byte_array_new();
    GByteArray *values = g_byte_array_new();

    hc_protobuf_varint(
        locations, location_at(writer, row->node, row->node->object->module ? row->address : 0));
    for (const struct hc_node *node = row->node->parent; node; node = node->parent)
        hc_protobuf_varint(locations, location_of_caller(writer, node));
    hc_protobuf_take(sample, SAMPLE_LOCATIONS, locations);
    hc_protobuf_varint(values, row->weight.count);
    hc_protobuf_varint(values, row->weight.cpu_ns);
    hc_protobuf_take(sample, SAMPLE_VALUES, values);
    add_label(writer, sample, "wait_kind", wait_kind);
    add_label(writer, sample, "thread", row->thread->name);
    add_label(writer, sample, "tid", id_text(writer, row->thread->tid));
    add_label(writer, sample, "process", row->thread->process->command);
    add_label(writer, sample, "pid", id_text(writer, row->thread->process->pid));
    hc_protobuf_take(writer->pending, PROFILE_SAMPLE, sample);
}

static void add_sums(struct writer *writer, GArray *samples, const char *wait_kind)
{
    g_autoptr(GArray) sums = hc_window_sum_samples(&(struct hc_window){.samples = samples});

    for (guint i = 0; i < sums->len && !ferror(writer->stream); i++) {
        add_sample(writer, &g_array_index(sums, struct hc_sample, i), wait_kind);
        if (writer->pending->len >= CHUNK_BYTES)
            compress_pending(writer);
    }
}

/* Each kind of wait is added up apart, and last the time on a CPU. */
static void add_sums_by_kind(struct writer *writer, const struct hc_window *run)
{
    for (enum hc_wait_kind kind = 0; kind <= HC_WAIT_KINDS; kind++) {
        g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(struct hc_sample));

        for (guint i = 0; i < run->samples->len; i++) {
            const struct hc_wait *wait = hc_wait_of_sample(run, i);

            if (kind == (wait ? wait->kind : HC_WAIT_KINDS))
                g_array_append_vals(samples, hc_window_sample(run, i), 1);
        }
        add_sums(writer, samples, kind < HC_WAIT_KINDS ? hc_wait_kind_names[kind] : "");
    }
}

static void add_header(struct writer *writer, const struct hc_window *run, const GArray *warnings)
{
    hc_protobuf_bytes(writer->pending, PROFILE_STRING, "", 0);
    add_value_type(writer, PROFILE_SAMPLE_TYPE, "samples", "count");
    add_value_type(writer, PROFILE_SAMPLE_TYPE, hc_time_names[run->time], "nanoseconds");
    add_value_type(writer, PROFILE_PERIOD_TYPE, hc_time_names[run->time], "nanoseconds");
    hc_protobuf_number(writer->pending, PROFILE_PERIOD, run->period_ns);
    hc_protobuf_number(writer->pending, PROFILE_DURATION, run->wall_ns);
    for (guint i = 0; i < warnings->len; i++) {
        const char *message = g_array_index(warnings, struct hc_warning, i).message;

        hc_protobuf_number(writer->pending, PROFILE_COMMENT, string_of(writer, message));
    }
}

void hc_export_dated_pprof(const struct hc_profile *profile, guint64 date_ns, FILE *stream)
{
    struct hc_summary summary = hc_summary_of(profile);
    g_autoptr(GArray) warnings = hc_warnings_of(profile, &summary);
    g_autoptr(GByteArray) pending = g_byte_array_new();
    g_autoptr(GHashTable) strings = hc_numbering_new();
    g_autoptr(GHashTable) functions = hc_numbering_new();
    g_autoptr(GHashTable) locations = hc_numbering_new();
    g_autofree guint *location_of_node = g_new0(guint, profile->catalog->nodes->len);
    g_autofree const char **file_of_node = hc_files_by_node(profile);
    g_autoptr(GStringChunk) id_texts = g_string_chunk_new(CHUNK_BYTES);
    struct writer writer = {stream,    hc_gzip_open(stream), pending,      strings, functions,
                            locations, location_of_node,     file_of_node, id_texts};

    add_header(&writer, &profile->sum, warnings);
    hc_protobuf_number(pending, PROFILE_TIME, date_ns);
    add_mappings(&writer, profile->catalog->modules, true);
    add_mappings(&writer, profile->catalog->modules, false);
    if (profile->sum.time == HC_TIME_CPU)
        add_sums(&writer, profile->sum.samples, "");
    else
        add_sums_by_kind(&writer, &profile->sum);
    compress_pending(&writer);
    fclose(writer.gzip);
}

void hc_export_pprof(const struct hc_profile *profile, FILE *stream)
{
    hc_export_dated_pprof(profile, 0, stream);
}
