#include "collector/symbols/go_table.h"

#include "collector/symbols/go_image.h"

enum { OUTERMOST_FLAG = 1, CHANGES_STACK_FLAG = 2 };
enum { INLINING_SERIES = 2, INLINED_CALLS_EXTRA = 3, MOST_INLINING = 256 };

/* An array of these, in order, is followed by the end of the last function. */
struct index_entry {
    uint32_t start; /* from the text's */
    uint32_t record;
};

/* A *series* gives a value for each of a function's instructions. These are offsets of such. */
struct record_head {
    uint32_t start;
    uint32_t name;
    uint32_t unused[2];
    uint32_t frame_sizes;
    uint32_t files;
    uint32_t lines;
    uint32_t series_count;
    uint32_t first_file; /* of its compilation unit */
};

/* From 1.20, the line of the definition comes first. Offsets of series and of extras follow. */
struct record_tail {
    uint8_t kind;
    uint8_t flags;
    uint8_t unused;
    uint8_t extra_count;
};

struct function {
    uint64_t start;
    struct record_head head;
    int32_t line; /* 0 if unknown */
    struct record_tail tail;
    uint64_t offsets_at;
};

struct inlined_call {
    uint32_t name;
    uint32_t call_offset; /* of an instruction that has the call's line, in the whole function */
};

struct hc_go_table {
    struct hc_go_image image;
    GHashTable *functions; /* start -> struct hc_native_function */
};

static bool read_at(GBytes *bytes, uint64_t offset, void *value, size_t size)
{
    size_t total;
    const char *start = g_bytes_get_data(bytes, &total);

    if (offset > total || size > total - offset)
        return false;
    memcpy(value, start + offset, size);
    return true;
}

/* NULL unless a whole text, which is not empty, starts there. */
static const char *text_at(const struct hc_go_table *table, uint64_t part, uint32_t offset)
{
    enum { LONGEST_TEXT = 1 << 16 };
    size_t size;
    const char *bytes = g_bytes_get_data(table->image.table, &size);
    uint64_t at = part + offset;

    if (at >= size || !bytes[at] || (offset > 0 && at > 0 && bytes[at - 1]))
        return NULL;
    return memchr(bytes + at, 0, MIN(size - at, LONGEST_TEXT)) ? bytes + at : NULL;
}

struct hc_go_table *hc_go_table_new(Elf *elf)
{
    struct hc_go_image image;

    if (!hc_go_image_read(elf, &image))
        return NULL;

    struct hc_go_table *table = g_new(struct hc_go_table, 1);
    table->image = image;
    table->functions = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    return table;
}

void hc_go_table_free(struct hc_go_table *table)
{
    if (!table)
        return;
    hc_go_image_clear(&table->image);
    g_hash_table_unref(table->functions);
    g_free(table);
}

static bool read_index(const struct hc_go_image *image, uint64_t place, struct index_entry *entry)
{
    return read_at(image->table, image->header.functions_offset + place * sizeof *entry, entry,
                   sizeof *entry);
}

static bool read_record(const struct hc_go_image *image, struct index_entry entry,
                        struct function *function)
{
    uint64_t at = image->header.functions_offset + entry.record;
    uint64_t line_at = at + sizeof function->head;
    bool has_line = image->header.format != HC_GO_1_18;
    uint64_t tail_at = line_at + (has_line ? sizeof function->line : 0);

    *function = (struct function){.start = image->text + entry.start,
                                  .offsets_at = tail_at + sizeof function->tail};
    return read_at(image->table, at, &function->head, sizeof function->head) &&
           function->head.start == entry.start &&
           (!has_line || read_at(image->table, line_at, &function->line, sizeof function->line)) &&
           read_at(image->table, tail_at, &function->tail, sizeof function->tail);
}

/* The last one to start at or before `address`, which may lie beyond its end. */
static bool find_function(const struct hc_go_table *table, uint64_t address,
                          struct function *function)
{
    const struct hc_go_image *image = &table->image;
    uint64_t low = 0, high = image->header.function_count;
    struct index_entry entry;

    while (low < high) {
        uint64_t middle = low + (high - low) / 2;

        if (!read_index(image, middle, &entry))
            return false;
        if (image->text + entry.start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && read_index(image, low - 1, &entry) && read_record(image, entry, function);
}

/* A series is pairs of numbers: a change of the value, then for how long it holds. */
struct series {
    const struct hc_go_image *image;
    uint64_t at;
    int32_t value;
    uint64_t end; /* of the instructions that have it, from the function's start */
};

static bool read_number(struct series *series, uint32_t *number)
{
    uint8_t byte;

    *number = 0;
    for (int shift = 0; shift < 32 && read_at(series->image->table, series->at++, &byte, 1);
         shift += 7) {
        *number |= (uint32_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

static bool advance(struct series *series)
{
    uint32_t change, length;

    if (!read_number(series, &change) || (change == 0 && series->end > 0) ||
        !read_number(series, &length) || (change == 0 && length == 0))
        return false;
    series->value =
        (int32_t)((uint32_t)series->value + (change & 1 ? ~(change >> 1) : change >> 1));
    series->end += (uint64_t)length * series->image->header.instruction_unit;
    return true;
}

/* Stops at the stretch that holds `offset`, or else at the last. */
static struct series follow(const struct hc_go_table *table, uint32_t series_at, uint64_t offset)
{
    struct series series = {&table->image, table->image.header.values_offset + series_at, -1, 0};

    while (series_at != 0 && series.end <= offset && advance(&series))
        continue;
    return series;
}

/* Negative if there is none. */
static int32_t value_at(const struct hc_go_table *table, uint32_t series_at, uint64_t offset)
{
    struct series series = follow(table, series_at, offset);

    return offset < series.end ? series.value : -1;
}

/* Code that the linker took from C has no frame sizes, and so is empty. */
static struct hc_native_function describe(const struct hc_go_table *table,
                                          const struct function *function)
{
    const char *name = text_at(table, table->image.header.names_offset, function->head.name);
    uint64_t size = name ? follow(table, function->head.frame_sizes, UINT32_MAX).end : 0;

    return (struct hc_native_function){name, function->start, function->start + size};
}

const struct hc_native_function *hc_go_table_function(struct hc_go_table *table, uint64_t address)
{
    struct function found;

    if (!table || !find_function(table, address, &found))
        return NULL;

    struct hc_native_function *function = g_hash_table_lookup(table->functions, &found.start);
    if (!function) {
        function = g_new(struct hc_native_function, 1);
        *function = describe(table, &found);
        g_hash_table_insert(table->functions, &function->start, function);
    }
    return address < function->end ? function : NULL;
}

static struct hc_source_line line_at(const struct hc_go_table *table,
                                     const struct function *function, uint64_t offset)
{
    const struct hc_go_header *header = &table->image.header;
    int32_t file = value_at(table, function->head.files, offset);
    int32_t line = value_at(table, function->head.lines, offset);
    uint64_t place = (uint64_t)function->head.first_file + (uint32_t)file;
    uint32_t name;

    if (file < 0 || !read_at(table->image.table, header->units_offset + place * sizeof name, &name,
                             sizeof name))
        return (struct hc_source_line){0};
    return (struct hc_source_line){.file = text_at(table, header->files_offset, name),
                                   .line = MAX(line, 0)};
}

static bool read_offset(const struct hc_go_table *table, const struct function *function,
                        uint64_t place, uint32_t *offset)
{
    return read_at(table->image.table, function->offsets_at + place * sizeof *offset, offset,
                   sizeof *offset);
}

/* The innermost inlined call that the instruction at `offset` is part of. */
static bool find_inlined_call(const struct hc_go_table *table, const struct function *function,
                              uint64_t offset, struct inlined_call *call)
{
    const bool is_old = table->image.header.format == HC_GO_1_18;
    const uint64_t entry_size = is_old ? 20 : 16, call_at = is_old ? 12 : 4;
    uint64_t series_count = function->head.series_count;
    uint32_t series_at, calls_at;

    if (series_count <= INLINING_SERIES || function->tail.extra_count <= INLINED_CALLS_EXTRA ||
        !read_offset(table, function, INLINING_SERIES, &series_at) ||
        !read_offset(table, function, series_count + INLINED_CALLS_EXTRA, &calls_at))
        return false;

    int32_t place = value_at(table, series_at, offset);
    return place >= 0 && read_at(table->image.extras, calls_at + place * entry_size + call_at, call,
                                 sizeof *call);
}

size_t hc_go_table_lines(const struct hc_go_table *table, uint64_t address,
                         struct hc_source_line *lines, size_t capacity)
{
    struct hc_source_line chain[MOST_INLINING];
    struct function function;
    struct inlined_call call;

    if (capacity == 0 || !find_function(table, address, &function))
        return 0;

    uint64_t offset = address - function.start;
    for (size_t count = 1; count <= MOST_INLINING; count++) {
        struct hc_source_line *line = &chain[count - 1];

        *line = line_at(table, &function, offset);
        if (!line->file)
            return 0;
        if (!find_inlined_call(table, &function, offset, &call)) {
            size_t kept = MIN(count, capacity);

            memcpy(lines, chain + count - kept, kept * sizeof *lines);
            return kept;
        }
        line->function = text_at(table, table->image.header.names_offset, call.name);
        if (!line->function)
            return 0;
        offset = call.call_offset;
    }
    return 0;
}

struct hc_source_line hc_go_table_declaration(const struct hc_go_table *table, uint64_t address)
{
    struct hc_source_line line = {0};
    struct function function;

    if (find_function(table, address, &function) &&
        hc_go_table_lines(table, function.start, &line, 1) && function.line > 0)
        line.line = function.line;
    return line;
}

bool hc_go_table_frame(const struct hc_go_table *table, uint64_t address, struct hc_go_frame *frame)
{
    struct function function;

    if (!find_function(table, address, &function))
        return false;
    *frame = (struct hc_go_frame){
        .function = describe(table, &function),
        .size = value_at(table, function.head.frame_sizes, address - function.start),
        .is_outermost = function.tail.flags & OUTERMOST_FLAG,
        .changes_stack = function.tail.flags & CHANGES_STACK_FLAG,
    };
    return frame->size >= 0 && address < frame->function.end;
}
