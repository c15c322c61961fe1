#include "collector/unwind/other_code.h"

#include "collector/symbols/locate.h"
#include "collector/unwind/module_copy.h"

#include <errno.h>

struct code_mapping {
    uint64_t start;
    uint64_t end;
    uint64_t offset;
    uint64_t inode;
    char *path;
    bool is_looked_up;
    struct hc_module_copy *copy; /* NULL for code in no file that we can read */
};

static int compare_with_mapping(const void *address, const void *element)
{
    const struct code_mapping *mapping = element;

    return *(const uint64_t *)address < mapping->start ? -1
                                                       : *(const uint64_t *)address >= mapping->end;
}

static struct code_mapping *mapping_at(const GArray *mappings, uint64_t address)
{
    return mappings->len ? bsearch(&address, mappings->data, mappings->len,
                                   sizeof(struct code_mapping), compare_with_mapping)
                         : NULL;
}

static bool is_generated(const struct code_mapping *mapping)
{
    const char *path = mapping->path;

    return *path == '/' ? g_str_has_prefix(path, "/memfd:") || g_str_has_prefix(path, "/dev/zero")
                        : !g_str_equal(path, "[vdso]");
}

/* The kernel has followed the link from libz.so.1, which is the name under a preload. */
static void prefer_soname(pid_t pid, struct code_mapping *mapping)
{
    if (!mapping->copy || !mapping->copy->soname)
        return;

    g_autofree char *folder = g_path_get_dirname(mapping->path);
    g_autofree char *link = g_build_filename(folder, mapping->copy->soname, NULL);
    g_autofree char *reachable = g_strdup_printf("/proc/%d/root%s", pid, link);
    struct stat status;

    if ((stat(reachable, &status) == 0 || stat(link, &status) == 0) &&
        (uint32_t)status.st_ino == (uint32_t)mapping->inode) {
        g_free(mapping->path);
        mapping->path = g_steal_pointer(&link);
    }
}

static void look_up_file(pid_t pid, struct code_mapping *mapping)
{
    struct hc_loaded_module loaded = {.path = mapping->path, .pid = pid, .address = mapping->start};

    mapping->is_looked_up = true;
    if (*mapping->path != '/' && is_generated(mapping))
        return;

    struct hc_location location = hc_locate_module(&loaded, NULL);
    /* Without its process to check it by, the path may have led to some other file. */
    if (location.file && mapping->inode &&
        (uint32_t)location.file->status.st_ino != (uint32_t)mapping->inode &&
        !location.load_address)
        g_clear_pointer(&location.file, hc_elf_file_free);
    if (!location.file && location.load_address) /* as after an upgrade */
        location.file = hc_elf_file_from_process(pid, location.load_address, NULL);
    mapping->copy = location.file ? hc_module_copy_hold(location.file) : NULL;
    hc_elf_file_free(location.file);
    g_free(location.path);
    prefer_soname(pid, mapping);
}

/* Alike in a process and its forks, which then share their rules. */
static uint32_t stamp_of(const struct hc_module_copy *copy, uintptr_t shift)
{
    const uint64_t mixer = 0x9e3779b97f4a7c15;
    uint32_t stamp = (shift * mixer + copy->number) * mixer >> 32;

    return stamp > HC_MAIN_PROGRAM ? stamp : UINT32_MAX;
}

bool hc_other_code_module(struct hc_other_code *code, uintptr_t address,
                          struct hc_mapped_module *module)
{
    struct code_mapping *mapping = mapping_at(code->mappings, address);

    if (mapping && !mapping->is_looked_up)
        look_up_file(code->pid, mapping);
    if (!mapping || !mapping->copy)
        return false;
    *module = mapping->copy->module;
    module->name = mapping->path;

    uint64_t offset = address - mapping->start + mapping->offset;
    for (int i = 0; i < module->segment_count; i++) {
        const ElfW(Phdr) *segment = &module->segments[i];

        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
            offset - segment->p_offset < segment->p_filesz) {
            module->shift =
                module->bias + segment->p_vaddr + (offset - segment->p_offset) - address;
            module->stamp = stamp_of(mapping->copy, module->shift);
            return true;
        }
    }
    return false;
}

static void clear_mapping(void *element)
{
    struct code_mapping *mapping = element;

    hc_module_copy_release(mapping->copy);
    g_free(mapping->path);
}

static GArray *new_mappings(void)
{
    GArray *mappings = g_array_new(FALSE, FALSE, sizeof(struct code_mapping));

    g_array_set_clear_func(mappings, clear_mapping);
    return mappings;
}

void hc_other_code_init(struct hc_other_code *code, pid_t pid)
{
    *code = (struct hc_other_code){pid, new_mappings()};
}

void hc_other_code_clear(struct hc_other_code *code)
{
    g_array_unref(code->mappings);
}

bool hc_other_code_has(const struct hc_other_code *code, uintptr_t address)
{
    return mapping_at(code->mappings, address) != NULL;
}

bool hc_other_code_is_generated(const struct hc_other_code *code, uintptr_t address)
{
    const struct code_mapping *mapping = mapping_at(code->mappings, address);

    return mapping && is_generated(mapping);
}

static struct code_mapping duplicate(const struct code_mapping *mapping)
{
    struct code_mapping twin = *mapping;

    twin.path = g_strdup(mapping->path);
    twin.copy = hc_module_copy_share(mapping->copy);
    return twin;
}

void hc_other_code_inherit(struct hc_other_code *code, const struct hc_other_code *parent)
{
    for (guint i = 0; i < parent->mappings->len; i++) {
        struct code_mapping twin =
            duplicate(&g_array_index(parent->mappings, struct code_mapping, i));

        g_array_append_val(code->mappings, twin);
    }
}

static guint first_ending_after(const GArray *mappings, uint64_t address)
{
    guint low = 0;

    for (guint high = mappings->len; low < high;) {
        guint middle = low + (high - low) / 2;

        if (g_array_index(mappings, struct code_mapping, middle).end > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void split_at(GArray *mappings, uint64_t address)
{
    struct code_mapping *lower = mapping_at(mappings, address);

    if (!lower || lower->start == address)
        return;

    struct code_mapping upper = duplicate(lower);
    upper.offset += address - upper.start;
    upper.start = lower->end = address;
    g_array_insert_val(mappings, first_ending_after(mappings, address), upper);
}

static struct code_mapping mapping_of(const struct hc_maps_line *line)
{
    return (struct code_mapping){.start = line->start,
                                 .end = line->end,
                                 .offset = line->offset,
                                 .inode = line->inode,
                                 .path = hc_maps_line_path(line)};
}

void hc_other_code_add(struct hc_other_code *code, const struct hc_maps_line *line)
{
    GArray *mappings = code->mappings;
    struct code_mapping mapping = mapping_of(line);

    split_at(mappings, line->start);
    split_at(mappings, line->end);

    guint first = first_ending_after(mappings, line->start);
    g_array_remove_range(mappings, first, first_ending_after(mappings, line->end) - first);
    g_array_insert_val(mappings, first, mapping);
}

static bool append_mapping(const struct hc_maps_line *line, void *mappings)
{
    struct code_mapping mapping = mapping_of(line);

    g_array_append_val((GArray *)mappings, mapping);
    return true;
}

static bool is_same_code(const struct code_mapping *a, const struct code_mapping *b)
{
    return a->start - a->offset == b->start - b->offset && a->inode == b->inode &&
           (a->inode || g_str_equal(a->path, b->path));
}

/* A mapping that has not changed takes its file over from the `old` ones. */
static void take_over_file(struct code_mapping *mapping, const GArray *old)
{
    struct code_mapping *before = mapping_at(old, mapping->start);

    if (!before || !before->copy || !is_same_code(before, mapping))
        return;
    mapping->copy = g_steal_pointer(&before->copy);
    mapping->is_looked_up = true;
    g_free(mapping->path);
    mapping->path = g_strdup(before->path);
}

bool hc_other_code_read_maps(struct hc_other_code *code)
{
    g_autoptr(GArray) mappings = new_mappings();

    if (!hc_visit_maps(code->pid, HC_MAPS_CODE, append_mapping, mappings))
        return false;
    if (mappings->len == 0) { /* as a zombie has */
        errno = ESRCH;
        return false;
    }
    for (guint i = 0; i < mappings->len; i++)
        take_over_file(&g_array_index(mappings, struct code_mapping, i), code->mappings);
    g_array_unref(code->mappings);
    code->mappings = g_steal_pointer(&mappings);
    return true;
}
