#include "stacks/unwind/go_table.h"

#include <string.h>
#include <sys/param.h>

enum { OUTERMOST_FLAG = 1, CHANGES_STACK_FLAG = 2 };

/* An array of these, in order, is followed by the end of the last function. */
struct index_entry {
    uint32_t start; /* from the text's */
    uint32_t record;
};

/* It follows a function's record, and from Go 1.20 the line of its definition. */
struct record_tail {
    uint8_t kind;
    uint8_t flags;
    uint8_t unused;
    uint8_t extra_count;
};

/* The names come straight after the header, and the units after them, give or take alignment. */
bool hc_may_be_go_module(const uint64_t *words)
{
    enum { MOST_PADDING = 64 };
    const uint64_t *names = words + HC_GO_NAMES_WORD; /* a slice: its start, length and capacity */
    uint64_t table = words[HC_GO_TABLE_WORD];

    return table != 0 && names[0] - table - sizeof(struct hc_go_header) <= MOST_PADDING &&
           names[1] == names[2] && names[3] - names[0] - names[1] <= MOST_PADDING;
}

bool hc_go_table_open(struct hc_go_table *table, const uint64_t *module, uint64_t bias,
                      const void *bytes, size_t size)
{
    struct hc_go_table found = {
        .bytes = bytes, .size = size, .text = module[HC_GO_TEXT_WORD] - bias};
    struct hc_go_header *header = &found.header;

    if (!hc_go_table_read(&found, 0, header, sizeof *header) ||
        (header->format != HC_GO_1_18 && header->format != HC_GO_1_20) ||
        header->pointer_size != sizeof *module || header->instruction_unit == 0 ||
        module[HC_GO_TABLE_WORD] + header->names_offset != module[HC_GO_NAMES_WORD])
        return false;
    *table = found;
    return true;
}

bool hc_go_table_read(const struct hc_go_table *table, uint64_t offset, void *value, size_t size)
{
    if (offset > table->size || size > table->size - offset)
        return false;
    memcpy(value, table->bytes + offset, size);
    return true;
}

const char *hc_go_table_text(const struct hc_go_table *table, uint64_t part, uint32_t offset)
{
    enum { LONGEST_TEXT = 1 << 16 };
    const char *bytes = table->bytes;
    uint64_t at = part + offset;

    if (at >= table->size || !bytes[at] || (offset > 0 && at > 0 && bytes[at - 1]))
        return NULL;
    return memchr(bytes + at, 0, MIN(table->size - at, LONGEST_TEXT)) ? bytes + at : NULL;
}

/* A series is pairs of numbers: a change of the value, then for how long it holds. */
struct series {
    const struct hc_go_table *table;
    uint64_t at;
    int32_t value;
    uint64_t end; /* of the instructions that have it, from the function's start */
};

static bool read_number(struct series *series, uint32_t *number)
{
    uint8_t byte;

    *number = 0;
    for (int shift = 0; shift < 32 && hc_go_table_read(series->table, series->at++, &byte, 1);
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
    series->end += (uint64_t)length * series->table->header.instruction_unit;
    return true;
}

/* Stops at the stretch that holds `offset`, or else at the last. */
static struct series follow(const struct hc_go_table *table, uint32_t series_at, uint64_t offset)
{
    struct series series = {table, table->header.values_offset + series_at, -1, 0};

    while (series_at != 0 && series.end <= offset && advance(&series))
        continue;
    return series;
}

int32_t hc_go_table_value(const struct hc_go_table *table, uint32_t series_at, uint64_t offset)
{
    struct series series = follow(table, series_at, offset);

    return offset < series.end ? series.value : -1;
}

static bool read_index(const struct hc_go_table *table, uint64_t place, struct index_entry *entry)
{
    return hc_go_table_read(table, table->header.functions_offset + place * sizeof *entry, entry,
                            sizeof *entry);
}

/* Code that the linker took from C has no frame sizes, and so is empty. */
static bool read_function(const struct hc_go_table *table, struct index_entry entry,
                          struct hc_go_function *function)
{
    struct hc_go_record *record = &function->record;
    uint64_t at = table->header.functions_offset + entry.record;
    size_t line_size = table->header.format == HC_GO_1_18 ? 0 : sizeof function->line;
    uint64_t tail_at = at + sizeof *record + line_size;
    struct record_tail tail;

    function->line = 0;
    if (!hc_go_table_read(table, at, record, sizeof *record) || record->start != entry.start ||
        !hc_go_table_read(table, at + sizeof *record, &function->line, line_size) ||
        !hc_go_table_read(table, tail_at, &tail, sizeof tail))
        return false;
    function->name = hc_go_table_text(table, table->header.names_offset, record->name);
    function->start = table->text + entry.start;
    function->end = function->start + follow(table, record->frame_sizes, UINT32_MAX).end;
    function->is_outermost = tail.flags & OUTERMOST_FLAG;
    function->changes_stack = tail.flags & CHANGES_STACK_FLAG;
    function->extra_count = tail.extra_count;
    function->offsets_at = tail_at + sizeof tail;
    return function->name != NULL;
}

bool hc_go_table_find(const struct hc_go_table *table, uint64_t address,
                      struct hc_go_function *function)
{
    uint64_t low = 0, high = table->header.function_count;
    struct index_entry entry;

    while (low < high) {
        uint64_t middle = low + (high - low) / 2;

        if (!read_index(table, middle, &entry))
            return false;
        if (table->text + entry.start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && read_index(table, low - 1, &entry) && read_function(table, entry, function) &&
           address < function->end;
}
