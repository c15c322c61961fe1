#include "stacks/unwind/debug_frame.h"

#include "stacks/unwind/file_sections.h"
#include "stacks/unwind/made_up_thread.h"

#include <dwarf.h>
#include <stddef.h>
#include <string.h>

/* How a function's entry begins. The entry that functions share has only the first two fields. */
struct head {
    uint32_t length; /* of all that follows this field */
    uint32_t shared_entry;
    uint64_t start;
    uint64_t size;
};

enum { SHARED_HEAD = offsetof(struct head, start) };

struct search_table {
    struct hc_search_table_head head;
    int32_t start; /* both are from the table's own address */
    int32_t entry;
};

/* Returns the whole entry's size, or 0 if the section does not hold it. */
static size_t read_head(struct hc_section section, size_t at, struct head *head)
{
    if (at > section.size || section.size - at < SHARED_HEAD)
        return 0;

    const char *entry = (const char *)section.bytes + at;
    *head = (struct head){0};
    memcpy(head, entry, SHARED_HEAD);

    size_t size = sizeof head->length + head->length;
    if (size < SHARED_HEAD || size > section.size - at)
        return 0;
    if (size >= sizeof *head)
        memcpy(head, entry, sizeof *head);
    return size;
}

/* Returns how many bytes it wrote, or 0. */
static size_t copy_shared_entry(struct hc_section section, size_t at, unsigned char *copy,
                                size_t room)
{
    enum { VERSION = SHARED_HEAD, AUGMENTATION, SIZES, SIZES_BYTES = 2 };
    struct head head;
    size_t size = read_head(section, at, &head);

    if (size < SIZES + SIZES_BYTES || size > room || head.shared_entry != DW_CIE_ID_32)
        return 0;
    memcpy(copy, (const char *)section.bytes + at, size);
    if (copy[AUGMENTATION] != '\0')
        return 0;
    if (copy[VERSION] == 4) { /* which adds the sizes of an address and of a segment */
        size -= SIZES_BYTES;
        memmove(copy + SIZES, copy + SIZES + SIZES_BYTES, size - SIZES);
        copy[VERSION] = 3;
    }
    head = (struct head){.length = size - sizeof head.length};
    memcpy(copy, &head, SHARED_HEAD);
    return size;
}

static bool copy_entries(const struct hc_mapped_module *module, struct hc_section section,
                         size_t at, struct hc_debug_frame_copy *copy)
{
    struct search_table table = {.head = HC_SEARCH_TABLE_HEAD, .start = INT32_MIN};
    struct head head;
    size_t size = read_head(section, at, &head);
    size_t shared_size = copy_shared_entry(section, head.shared_entry, copy->bytes + sizeof table,
                                           sizeof copy->bytes - sizeof table);
    size_t place = sizeof table + shared_size;

    if (size == 0 || shared_size == 0 || size > sizeof copy->bytes - place)
        return false;
    head.shared_entry = shared_size + sizeof head.length; /* now back from this field */
    head.start += module->bias;
    memcpy(copy->bytes + place, (const char *)section.bytes + at, size);
    memcpy(copy->bytes + place, &head, sizeof head);
    table.head.count = 1;
    table.entry = (int32_t)place;
    memcpy(copy->bytes, &table, sizeof table);

    copy->segment = (ElfW(Phdr)){.p_type = PT_LOAD, .p_flags = PF_R, .p_memsz = place + size};
    copy->module = (struct hc_mapped_module){.stamp = module->stamp,
                                             .bias = (uintptr_t)copy->bytes,
                                             .unwind_table = copy->bytes,
                                             .segments = &copy->segment,
                                             .segment_count = 1};
    return true;
}

bool hc_debug_frame_copy(const struct hc_mapped_module *module, uintptr_t address,
                         struct hc_debug_frame_copy *copy)
{
    struct hc_section section = hc_file_sections_of(module).debug_frame;
    struct head head;

    /* The linker leaves a start of 0 in the entry of a function that it has dropped. */
    for (size_t at = 0, size; (size = read_head(section, at, &head)) != 0; at += size)
        if (head.shared_entry != DW_CIE_ID_32 && head.start != 0 &&
            address - module->bias - head.start < head.size)
            return copy_entries(module, section, at, copy);
    return false;
}
