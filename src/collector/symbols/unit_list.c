/* unit_list.c - follows DWARF 5, sections 7.4 and 7.21. Earlier versions have the same layout. */
#include "collector/symbols/unit_list.h"

#include <dwarf.h>

enum { LIST_VERSION = 2, ADDRESS_BYTES = 8, RANGE_BYTES = 2 * ADDRESS_BYTES };

struct dwarf_cursor {
    const char *at, *end;
};

/* Little-endian. Past the end it gives 0. */
static uint64_t take(struct dwarf_cursor *cursor, size_t bytes)
{
    uint64_t number = 0;
    if (bytes > (size_t)(cursor->end - cursor->at)) {
        cursor->at = cursor->end;
        return 0;
    }
    memcpy(&number, cursor->at, bytes);
    cursor->at += bytes;
    return GUINT64_FROM_LE(number);
}

/* Takes a length and what it covers, which is returned. The length's form sets that of offsets. */
static struct dwarf_cursor take_contents(struct dwarf_cursor *cursor, size_t *offset_bytes)
{
    uint64_t length = take(cursor, sizeof(uint32_t));
    *offset_bytes = length == DWARF3_LENGTH_64_BIT ? sizeof(uint64_t) : sizeof(uint32_t);
    if (length == DWARF3_LENGTH_64_BIT)
        length = take(cursor, sizeof(uint64_t));

    const char *start = cursor->at;
    cursor->at += MIN(length, (size_t)(cursor->end - start));
    return (struct dwarf_cursor){start, cursor->at};
}

struct hc_dwarf_part hc_unit_at(const struct hc_dwarf_file *file, size_t offset)
{
    if (offset >= file->info_size)
        return (struct hc_dwarf_part){0};

    const char *start = file->info + offset;
    struct dwarf_cursor rest = {start, file->info + file->info_size};
    size_t offset_bytes;
    return (struct hc_dwarf_part){offset, take_contents(&rest, &offset_bytes).end - start};
}

/* A pair of zeros should end the ranges, but a linker also leaves one for code that it discards. */
static void take_ranges_of_unit(struct dwarf_cursor *list, hc_listed_range_fn *visit, void *context)
{
    const char *header = list->at;
    size_t offset_bytes;
    struct dwarf_cursor contents = take_contents(list, &offset_bytes);
    uint64_t version = take(&contents, sizeof(uint16_t));
    uint64_t unit_offset = take(&contents, offset_bytes);
    uint64_t address_bytes = take(&contents, 1);
    uint64_t segment_bytes = take(&contents, 1);
    if (version != LIST_VERSION || address_bytes != ADDRESS_BYTES || segment_bytes != 0)
        return;

    while (contents.at < contents.end && (contents.at - header) % RANGE_BYTES != 0)
        contents.at++;
    while (contents.end - contents.at >= RANGE_BYTES) {
        uint64_t start = take(&contents, ADDRESS_BYTES);
        visit(unit_offset, start, start + take(&contents, ADDRESS_BYTES), context);
    }
}

void hc_visit_listed_ranges(const struct hc_dwarf_file *file, hc_listed_range_fn *visit,
                            void *context)
{
    GElf_Shdr header;
    const Elf_Data *data =
        elf_getdata(hc_find_section(dwarf_getelf(file->whole), ".debug_aranges", &header), NULL);
    if (!data || !data->d_buf)
        return;

    struct dwarf_cursor list = {data->d_buf, (const char *)data->d_buf + data->d_size};
    while (list.at < list.end)
        take_ranges_of_unit(&list, visit, context);
}
