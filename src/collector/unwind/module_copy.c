#include "collector/unwind/module_copy.h"

#include "base/pages.h"
#include "stacks/unwind/file_sections.h"
#include "stacks/unwind/made_up_thread.h"

#include <inttypes.h>
#include <unistd.h>

enum { LARGEST_COPY = 1 << 30 };

/* How an entry of .eh_frame begins, as compilers write it. */
struct frame_entry {
    uint32_t length;       /* of all that follows this field */
    uint32_t shared_entry; /* 0 in a shared one */
    int32_t start;         /* from this field */
};

/* Both are from the table's own address. */
struct table_entry {
    int32_t start;
    int32_t entry;
};

static GHashTable *copies; /* by identity */
static GMutex lock;        /* guards them, and their holds */

static const void *file_bytes(Elf *elf, uint64_t offset, uint64_t size)
{
    Elf_Data *data = elf_getdata_rawchunk(elf, (int64_t)offset, size, ELF_T_BYTE);

    return data ? data->d_buf : NULL;
}

static struct hc_section copy_section(Elf *elf, const GElf_Shdr *header)
{
    bool is_wanted = header->sh_size <= HC_LARGEST_SECTION && !(header->sh_flags & SHF_COMPRESSED);
    const void *bytes = is_wanted ? file_bytes(elf, header->sh_offset, header->sh_size) : NULL;

    return (struct hc_section){g_memdup2(bytes, header->sh_size), bytes ? header->sh_size : 0};
}

static char *read_soname(Elf *elf)
{
    GElf_Shdr header;
    Elf_Scn *section = hc_find_section(elf, ".dynamic", &header);
    Elf_Data *entries = section ? elf_getdata(section, NULL) : NULL;
    GElf_Dyn entry;

    for (int i = 0; entries && gelf_getdyn(entries, i, &entry); i++)
        if (entry.d_tag == DT_SONAME)
            return g_strdup(elf_strptr(elf, header.sh_link, entry.d_un.d_val));
    return NULL;
}

/* Returns where .eh_frame lies, in the file's addresses. */
static struct hc_range copy_sections(Elf *elf, struct hc_file_sections *sections)
{
    struct hc_range frames = {0};
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *name = hc_section_name(elf, section, &header);

        if (header.sh_type == SHT_SYMTAB && !sections->symbols.bytes)
            sections->symbols = copy_section(elf, &header);
        else if (header.sh_flags & SHF_EXECINSTR && header.sh_size > sections->text.size)
            sections->text = (struct hc_range){header.sh_addr, header.sh_size};
        else if (g_str_equal(name, ".debug_frame") && !sections->debug_frame.bytes)
            sections->debug_frame = copy_section(elf, &header);
        else if (g_str_equal(name, ".eh_frame") && header.sh_size < LARGEST_COPY)
            frames = (struct hc_range){header.sh_addr, header.sh_size};
    }
    return frames;
}

/* Leaves out zeroed data, which can be huge. Returns `spare_size` more bytes at the end, or NULL.
 */
static char *load_segments(struct hc_module_copy *copy, const struct hc_elf_file *file,
                           GArray *segments, size_t spare_size)
{
    const size_t page = getpagesize();
    Elf64_Phdr *first = (Elf64_Phdr *)segments->data;
    uintptr_t low = UINTPTR_MAX;
    uintptr_t high = 0;

    for (Elf64_Phdr *segment = first; segment < first + segments->len; segment++) {
        if (segment->p_type != PT_LOAD)
            continue;
        if (segment->p_vaddr + segment->p_filesz < segment->p_vaddr)
            return NULL;
        segment->p_memsz = segment->p_filesz;
        low = MIN(low, segment->p_vaddr / page * page);
        high = MAX(high, segment->p_vaddr + segment->p_filesz);
    }
    if (high <= low || high - low >= LARGEST_COPY)
        return NULL;

    size_t spare_at = (high - low + page - 1) / page * page;
    copy->size = spare_at + spare_size;
    copy->pages = hc_map(copy->size);
    if (!copy->pages)
        return NULL;
    copy->module.bias = (uintptr_t)copy->pages - low;
    for (const Elf64_Phdr *segment = first; segment < first + segments->len; segment++) {
        void *place = (void *)(copy->module.bias + segment->p_vaddr);

        if (segment->p_type == PT_GNU_EH_FRAME)
            copy->module.unwind_table = place;
        if (segment->p_type == PT_LOAD && segment->p_filesz > 0 &&
            !hc_elf_file_read_at(file, segment->p_offset, place, segment->p_filesz))
            return NULL;
    }
    return copy->pages + spare_at;
}

static int compare_starts(const void *left, const void *right)
{
    const struct table_entry *a = left;
    const struct table_entry *b = right;

    return (a->start > b->start) - (a->start < b->start);
}

/*
 * Writes the .eh_frame_hdr that a static program is linked without. It is smaller than `frames`.
 * An entry whose start is encoded otherwise seems to lie outside the code, and is left out.
 */
static void write_search_table(struct hc_mapped_module *module, struct hc_range frames,
                               struct hc_search_table_head *table)
{
    struct table_entry *entries = (struct table_entry *)(table + 1);
    uintptr_t at = module->bias + frames.start;
    uintptr_t end = at + frames.size;
    struct frame_entry entry;

    if (!hc_module_holds(module, at, frames.size))
        return;
    *table = (struct hc_search_table_head)HC_SEARCH_TABLE_HEAD;
    for (; at + sizeof entry <= end; at += sizeof entry.length + entry.length) {
        memcpy(&entry, (const void *)at, sizeof entry);

        uintptr_t start = at + offsetof(struct frame_entry, start) + entry.start;
        if (entry.length >= sizeof entry && entry.shared_entry &&
            hc_module_code_bytes(module, start, 1))
            entries[table->count++] = (struct table_entry){(int32_t)(start - (uintptr_t)table),
                                                           (int32_t)(at - (uintptr_t)table)};
    }
    qsort(entries, table->count, sizeof *entries, compare_starts);
    module->unwind_table = table;
}

static bool load(struct hc_module_copy *copy, const struct hc_elf_file *file, Elf *elf)
{
    struct hc_mapped_module *module = &copy->module;
    const Elf64_Phdr *headers = elf64_getphdr(elf);
    size_t count = 0;

    if (!headers || elf_getphdrnum(elf, &count) != 0)
        return false;

    g_autoptr(GArray) segments = g_array_new(FALSE, FALSE, sizeof *headers);
    struct hc_range frames = copy_sections(elf, &copy->sections);
    size_t table_size = sizeof(struct hc_search_table_head) + frames.size;
    char *table =
        load_segments(copy, file, g_array_append_vals(segments, headers, count), table_size);
    if (!table)
        return false;

    /* libunwind is let read only what is in a segment. */
    Elf64_Phdr table_segment = {.p_type = PT_LOAD,
                                .p_flags = PF_R,
                                .p_vaddr = (uintptr_t)table - module->bias,
                                .p_memsz = table_size};
    g_array_append_val(segments, table_segment);
    module->segment_count = (int)segments->len;
    module->segments = g_array_steal(segments, NULL);
    module->sections = &copy->sections;
    if (hc_go_image_read(elf, &copy->go_image))
        copy->sections.go_table = &copy->go_image.table;
    copy->soname = read_soname(elf);
    if (!module->unwind_table)
        write_search_table(module, frames, (struct hc_search_table_head *)table);
    return true;
}

static void clear(void *pointer)
{
    struct hc_module_copy *copy = pointer;

    g_hash_table_remove(copies, copy->identity);
    if (copy->pages)
        munmap(copy->pages, copy->size);
    g_free((void *)copy->module.segments);
    g_free((void *)copy->sections.symbols.bytes);
    g_free((void *)copy->sections.debug_frame.bytes);
    hc_go_image_clear(&copy->go_image);
    g_free(copy->soname);
    g_free(copy->identity);
}

struct hc_module_copy *hc_module_copy_hold(const struct hc_elf_file *file)
{
    static uint32_t count;
    const struct stat *status = &file->status;
    g_autofree char *identity =
        g_strdup_printf("%ju %ju %jd.%ld %s", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino,
                        (intmax_t)status->st_ctim.tv_sec, status->st_ctim.tv_nsec,
                        file->build_id ? file->build_id : "");
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);

    if (!copies)
        copies = g_hash_table_new(g_str_hash, g_str_equal);

    struct hc_module_copy *copy = g_hash_table_lookup(copies, identity);
    if (copy)
        return g_rc_box_acquire(copy);

    g_autoptr(Elf) elf = hc_elf_file_read(file);
    copy = g_rc_box_new0(struct hc_module_copy);
    copy->identity = g_steal_pointer(&identity);
    copy->number = ++count;
    g_hash_table_insert(copies, copy->identity, copy);
    if (elf && load(copy, file, elf))
        return copy;
    g_rc_box_release_full(copy, clear);
    return NULL;
}

struct hc_module_copy *hc_module_copy_share(struct hc_module_copy *copy)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);

    return copy ? g_rc_box_acquire(copy) : NULL;
}

void hc_module_copy_release(struct hc_module_copy *copy)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);

    if (copy)
        g_rc_box_release_full(copy, clear);
}
