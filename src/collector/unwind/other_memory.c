#include "collector/unwind/other_memory.h"

#include "collector/symbols/locate.h"
#include "collector/unwind/live_bytes.h"
#include "collector/unwind/module_copy.h"
#include "stacks/unwind/private_libunwind.h"
#include "stacks/unwind/rule_cache.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/uio.h>

/* The kernel leaves at least this much unmapped below the main stack. */
enum { MAIN_STACK_GAP = 128 << 20 };
enum { LARGEST_LIKELY_FRAME = 1 << 20, NO_STACK_TOP = 1 };

struct code_mapping {
    uint64_t start;
    uint64_t end;
    uint64_t offset;
    uint64_t inode;
    char *path;
    bool is_looked_up;
    struct hc_module_copy *copy; /* NULL for code in no file that we can read */
};

struct hc_other_memory {
    struct hc_memory interface; /* first, so that each points at the other */
    pid_t pid;
    GArray *mappings; /* in order of address */
    uintptr_t main_stack_top;
    struct hc_stack_copy stack; /* during a walk */
    bool has_left_copy;         /* the last walk asked for what lies just beyond it */
    uintptr_t generated_word;
    struct hc_live_bytes live;
    bool is_live; /* whether data outside `stack` is read */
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

bool hc_other_memory_module(struct hc_other_memory *memory, uintptr_t address,
                            struct hc_mapped_module *module)
{
    struct code_mapping *mapping = mapping_at(memory->mappings, address);

    if (mapping && !mapping->is_looked_up)
        look_up_file(memory->pid, mapping);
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

static bool find_module(struct hc_memory *memory, uintptr_t address,
                        struct hc_mapped_module *module)
{
    return hc_other_memory_module((struct hc_other_memory *)memory, address, module);
}

/* A walk of a copy reads only code from the process, whose data has moved on since. */
static const void *bytes_at(struct hc_memory *interface, uintptr_t address, size_t size)
{
    struct hc_other_memory *memory = (struct hc_other_memory *)interface;
    struct hc_stack_copy stack = memory->stack;
    struct hc_mapped_module module;

    if (size <= stack.size && address - stack.address <= stack.size - size)
        return (const char *)stack.bytes + (address - stack.address);
    memory->has_left_copy |=
        !memory->is_live && address - stack.address < stack.size + LARGEST_LIKELY_FRAME;
    if (size != sizeof memory->generated_word || !mapping_at(memory->mappings, address))
        return memory->is_live ? hc_live_bytes_at(&memory->live, address, size) : NULL;
    if (hc_other_memory_module(memory, address, &module))
        return (const void *)(address + module.shift);

    struct iovec ours = {&memory->generated_word, size};
    struct iovec theirs = {(void *)address, size};
    return process_vm_readv(memory->pid, &ours, 1, &theirs, 1, 0) == (ssize_t)size ? ours.iov_base
                                                                                   : NULL;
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

struct hc_other_memory *hc_other_memory_new(pid_t pid)
{
    static struct hc_rule_cache rules;
    static gsize has_libunwind;
    struct hc_other_memory *memory = g_new(struct hc_other_memory, 1);

    elf_version(EV_CURRENT);
    if (g_once_init_enter(&has_libunwind)) {
        hc_libunwind_map(); /* hc_learner_failure() tells how it went */
        g_once_init_leave(&has_libunwind, true);
    }
    *memory = (struct hc_other_memory){
        .interface = {.find_module = find_module, .bytes_at = bytes_at, .rules = &rules},
        .pid = pid,
        .mappings = new_mappings(),
    };
    hc_live_bytes_init(&memory->live, pid);
    return memory;
}

void hc_other_memory_free(struct hc_other_memory *memory)
{
    g_array_unref(memory->mappings);
    hc_live_bytes_clear(&memory->live);
    g_free(memory);
}

/* Where the stack pointer was at the program's first instruction, or 0. */
static uintptr_t read_main_stack_top(pid_t pid)
{
    enum { FIELDS_AFTER_NAME = 26 };
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", pid);
    g_autofree char *text = NULL;
    const char *field = g_file_get_contents(path, &text, NULL, NULL) ? strrchr(text, ')') : NULL;

    for (int i = 0; field && i < FIELDS_AFTER_NAME; i++)
        field = strchr(field + 1, ' ');
    return field ? g_ascii_strtoull(field, NULL, 10) : 0;
}

static char *plain_path(const char *path)
{
    static const char deleted[] = " (deleted)";

    return g_strndup(path, strlen(path) - (g_str_has_suffix(path, deleted) ? strlen(deleted) : 0));
}

static bool is_same_code(const struct code_mapping *a, const struct code_mapping *b)
{
    return a->start - a->offset == b->start - b->offset && a->inode == b->inode &&
           (a->inode || g_str_equal(a->path, b->path));
}

static struct code_mapping duplicate(const struct code_mapping *mapping)
{
    struct code_mapping twin = *mapping;

    twin.path = g_strdup(mapping->path);
    twin.copy = hc_module_copy_share(mapping->copy);
    return twin;
}

struct hc_other_memory *hc_other_memory_fork(const struct hc_other_memory *parent, pid_t pid)
{
    struct hc_other_memory *memory = hc_other_memory_new(pid);

    memory->main_stack_top = parent->main_stack_top;
    for (guint i = 0; i < parent->mappings->len; i++) {
        struct code_mapping twin =
            duplicate(&g_array_index(parent->mappings, struct code_mapping, i));

        g_array_append_val(memory->mappings, twin);
    }
    return memory;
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

void hc_other_memory_add_code(struct hc_other_memory *memory, const struct hc_code_range *code)
{
    GArray *mappings = memory->mappings;
    struct code_mapping mapping = {.start = code->start,
                                   .end = code->end,
                                   .offset = code->offset,
                                   .inode = code->inode,
                                   .path = plain_path(code->path)};

    split_at(mappings, code->start);
    split_at(mappings, code->end);

    guint first = first_ending_after(mappings, code->start);
    g_array_remove_range(mappings, first, first_ending_after(mappings, code->end) - first);
    g_array_insert_val(mappings, first, mapping);
}

bool hc_other_memory_has_code(const struct hc_other_memory *memory, uintptr_t address)
{
    return mapping_at(memory->mappings, address) != NULL;
}

bool hc_other_memory_left_copy(const struct hc_other_memory *memory)
{
    return memory->has_left_copy;
}

/* A mapping that has not changed takes its file over from the `old` ones. */
static void add_if_code(GArray *mappings, char *line, const GArray *old)
{
    struct code_mapping mapping = {0};
    const char *rights = strchr(line, ' ');
    int path_at = 0;

    /* Each thread adds two lines, which are not worth parsing. */
    if (!rights || strnlen(rights, sizeof " rwx") < strlen(" rwx") || rights[3] != 'x' ||
        sscanf(g_strchomp(line), "%" SCNx64 "-%" SCNx64 " %*s %" SCNx64 " %*s %" SCNu64 " %n",
               &mapping.start, &mapping.end, &mapping.offset, &mapping.inode, &path_at) != 4)
        return;
    mapping.path = plain_path(line + path_at);

    struct code_mapping *before = mapping_at(old, mapping.start);
    if (before && before->copy && is_same_code(before, &mapping)) {
        mapping.copy = g_steal_pointer(&before->copy);
        mapping.is_looked_up = true;
        g_free(mapping.path);
        mapping.path = g_strdup(before->path);
    }
    g_array_append_val(mappings, mapping);
}

bool hc_other_memory_read_maps(struct hc_other_memory *memory)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/maps", memory->pid);
    FILE *maps = fopen(path, "re");

    if (!maps)
        return false;

    g_autoptr(GArray) mappings = new_mappings();
    g_autofree char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, maps) > 0;)
        add_if_code(mappings, line, memory->mappings);
    fclose(maps);
    if (mappings->len == 0) { /* as a zombie has */
        errno = ESRCH;
        return false;
    }
    g_array_unref(memory->mappings);
    memory->mappings = g_steal_pointer(&mappings);
    memory->main_stack_top = read_main_stack_top(memory->pid);
    return true;
}

/* The walk takes code in no module for generated, and trusts its frame pointer. */
static void cut_at_unknown_code(const struct hc_other_memory *memory, struct hc_raw_stack *stack)
{
    for (int i = 0; i < stack->depth; i++) {
        const struct hc_frame *frame = &stack->innermost_first[i];
        if (frame->module != HC_NO_MODULE)
            continue;

        const struct code_mapping *mapping = mapping_at(memory->mappings, frame->address);
        if (!mapping || !is_generated(mapping)) {
            stack->depth = mapping || i == 0 ? i + 1 : i;
            stack->end = HC_STACK_BROKEN;
        }
    }
}

/* Only the main stack's top is known. Any other stack is taken to go on without end. */
static void walk(struct hc_other_memory *memory, const ucontext_t *registers,
                 struct hc_stack_copy copy, struct hc_raw_stack *stack)
{
    if (!memory->main_stack_top) /* after an exec that only hc_other_memory_add_code() told of */
        memory->main_stack_top = read_main_stack_top(memory->pid) ?: NO_STACK_TOP;

    uintptr_t low = hc_context_register(registers, HC_STACK_POINTER);
    uintptr_t high =
        memory->main_stack_top - low < MAIN_STACK_GAP ? memory->main_stack_top : UINTPTR_MAX;

    memory->stack = copy;
    memory->has_left_copy = false;
    hc_walk(&memory->interface, registers, (struct hc_stack_bounds){low, high}, false, stack);
    cut_at_unknown_code(memory, stack);
    hc_extend_go_stack(&memory->interface, copy.chain, stack);
}

void hc_other_memory_walk(struct hc_other_memory *memory, const ucontext_t *registers,
                          struct hc_stack_copy copy, struct hc_raw_stack *stack)
{
    hc_other_memory_end_look(memory);
    memory->is_live = false;
    walk(memory, registers, copy, stack);
}

void hc_other_memory_walk_live(struct hc_other_memory *memory, const ucontext_t *registers,
                               struct hc_raw_stack *stack)
{
    memory->is_live = true;
    walk(memory, registers, (struct hc_stack_copy){0}, stack);
}

struct hc_memory *hc_other_memory_live(struct hc_other_memory *memory)
{
    memory->is_live = true;
    return &memory->interface;
}

bool hc_other_memory_forget_copy(struct hc_other_memory *memory)
{
    bool had_copy = memory->stack.size > 0;

    memory->stack = (struct hc_stack_copy){0};
    hc_other_memory_end_look(memory);
    return had_copy;
}

int hc_other_memory_end_look(struct hc_other_memory *memory)
{
    hc_live_bytes_end_look(&memory->live);
    return memory->live.refusal;
}
