#include "collector/symbols/go_names.h"

#include "collector/symbols/go_image.h"

enum { INLINING_SERIES = 2, INLINED_CALLS_EXTRA = 3, MOST_INLINING = 256 };

struct inlined_call {
    uint32_t name;
    uint32_t call_offset; /* of an instruction that has the call's line, in the whole function */
};

struct hc_go_names {
    struct hc_go_image image;
    GHashTable *functions; /* start -> struct hc_native_function */
};

struct hc_go_names *hc_go_names_new(Elf *elf)
{
    struct hc_go_image image;

    if (!hc_go_image_read(elf, &image))
        return NULL;

    struct hc_go_names *names = g_new(struct hc_go_names, 1);
    names->image = image;
    names->functions = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    return names;
}

void hc_go_names_free(struct hc_go_names *names)
{
    if (!names)
        return;
    hc_go_image_clear(&names->image);
    g_hash_table_unref(names->functions);
    g_free(names);
}

const struct hc_native_function *hc_go_names_function(struct hc_go_names *names, uint64_t address)
{
    struct hc_go_function found;

    if (!names || !hc_go_table_find(&names->image.table, address, &found))
        return NULL;

    struct hc_native_function *function = g_hash_table_lookup(names->functions, &found.start);
    if (!function) {
        function = g_new(struct hc_native_function, 1);
        *function = (struct hc_native_function){found.name, found.start, found.end};
        g_hash_table_insert(names->functions, &function->start, function);
    }
    return function;
}

static struct hc_source_line line_at(const struct hc_go_table *table,
                                     const struct hc_go_function *function, uint64_t offset)
{
    const struct hc_go_header *header = &table->header;
    int32_t file = hc_go_table_value(table, function->record.files, offset);
    int32_t line = hc_go_table_value(table, function->record.lines, offset);
    uint64_t place = (uint64_t)function->record.first_file + (uint32_t)file;
    uint32_t name;

    if (file < 0 ||
        !hc_go_table_read(table, header->units_offset + place * sizeof name, &name, sizeof name))
        return (struct hc_source_line){0};
    return (struct hc_source_line){.file = hc_go_table_text(table, header->files_offset, name),
                                   .line = MAX(line, 0)};
}

static bool read_offset(const struct hc_go_table *table, const struct hc_go_function *function,
                        uint64_t place, uint32_t *offset)
{
    return hc_go_table_read(table, function->offsets_at + place * sizeof *offset, offset,
                            sizeof *offset);
}

/* The innermost inlined call that the instruction at `offset` is part of. */
static bool find_inlined_call(const struct hc_go_image *image,
                              const struct hc_go_function *function, uint64_t offset,
                              struct inlined_call *call)
{
    const struct hc_go_table *table = &image->table;
    const bool is_old = table->header.format == HC_GO_1_18;
    const uint64_t entry_size = is_old ? 20 : 16, call_at = is_old ? 12 : 4;
    uint64_t series_count = function->record.series_count;
    uint32_t series_at, calls_at;

    if (series_count <= INLINING_SERIES || function->extra_count <= INLINED_CALLS_EXTRA ||
        !read_offset(table, function, INLINING_SERIES, &series_at) ||
        !read_offset(table, function, series_count + INLINED_CALLS_EXTRA, &calls_at))
        return false;

    int32_t place = hc_go_table_value(table, series_at, offset);
    uint64_t at = calls_at + (uint64_t)place * entry_size + call_at;
    size_t size;
    const char *extras = g_bytes_get_data(image->extras, &size);
    if (place < 0 || at + sizeof *call > size)
        return false;
    memcpy(call, extras + at, sizeof *call);
    return true;
}

size_t hc_go_names_lines(const struct hc_go_names *names, uint64_t address,
                         struct hc_source_line *lines, size_t capacity)
{
    const struct hc_go_table *table = &names->image.table;
    struct hc_source_line chain[MOST_INLINING];
    struct hc_go_function function;
    struct inlined_call call;

    if (capacity == 0 || !hc_go_table_find(table, address, &function))
        return 0;

    uint64_t offset = address - function.start;
    for (size_t count = 1; count <= MOST_INLINING; count++) {
        struct hc_source_line *line = &chain[count - 1];

        *line = line_at(table, &function, offset);
        if (!line->file)
            return 0;
        if (!find_inlined_call(&names->image, &function, offset, &call)) {
            size_t kept = MIN(count, capacity);

            memcpy(lines, chain + count - kept, kept * sizeof *lines);
            return kept;
        }
        line->function = hc_go_table_text(table, table->header.names_offset, call.name);
        if (!line->function)
            return 0;
        offset = call.call_offset;
    }
    return 0;
}

struct hc_source_line hc_go_names_declaration(const struct hc_go_names *names, uint64_t address)
{
    struct hc_source_line line = {0};
    struct hc_go_function function;

    if (hc_go_table_find(&names->image.table, address, &function) &&
        hc_go_names_lines(names, function.start, &line, 1) && function.line > 0)
        line.line = function.line;
    return line;
}
