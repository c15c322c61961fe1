#include "stacks/unwind/module.h"

#include "base/hash.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Only this much of a file's start is sure to be mapped. */
enum { HEADER_BYTES = 4096 };

/* Without a build id, what follows the program headers has to tell two builds apart. */
enum { IDENTIFYING_BYTES = 160 };

static struct hc_mapped_module main_program;
static uintptr_t vdso_header;

/* A note's owner is four bytes here, with its padding. */
struct note_kind {
    char owner[4];
    ElfW(Word) type;
};

/* Go's runtime exports this wherever it is linked with C. */
extern const char _cgo_topofstack[] __attribute__((weak, visibility("default")));

static int note_main_program(struct dl_phdr_info *info, size_t size, void *unused)
{
    const char *name = (const char *)getauxval(AT_EXECFN);

    (void)size, (void)unused;
    main_program = (struct hc_mapped_module){
        .stamp = HC_MAIN_PROGRAM,
        .bias = info->dlpi_addr,
        .name = name ? name : "",
        .segments = info->dlpi_phdr,
        .segment_count = info->dlpi_phnum,
    };
    return 1;
}

void hc_modules_init(void)
{
    dl_iterate_phdr(note_main_program, NULL);
    vdso_header = getauxval(AT_SYSINFO_EHDR);
}

static uint64_t mix_bytes(uint64_t hash, const void *bytes, size_t size)
{
    const unsigned char *next = bytes;
    uint64_t word = 0;

    for (; size >= sizeof word; size -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = hc_hash_add(hash, word);
    }
    while (size--)
        word = word << 8 | *next++;
    return hc_hash_add(hash, word);
}

static bool describe_library(const struct dl_find_object *found, struct hc_mapped_module *module)
{
    const ElfW(Ehdr) *header = found->dlfo_map_start;
    size_t headers_end = header->e_phoff + header->e_phnum * sizeof(ElfW(Phdr));

    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        headers_end > HEADER_BYTES - IDENTIFYING_BYTES)
        return false;
    *module = (struct hc_mapped_module){
        .bias = found->dlfo_link_map->l_addr,
        .name = found->dlfo_link_map->l_name,
        .segments = (const void *)((const char *)header + header->e_phoff),
        .segment_count = header->e_phnum,
    };

    /* Mixed with each other directly, the two addresses would cancel out where the file lies. */
    uint64_t place = hc_hash_add(0, (uintptr_t)header);
    uint64_t hash =
        hc_hash_add(hc_hash_add(place, (uintptr_t)found->dlfo_eh_frame), header->e_shoff);
    const unsigned char *identity = (const unsigned char *)header + headers_end;
    size_t build_id_size = hc_module_build_id(module, &identity);

    hash = mix_bytes(hash, identity, build_id_size ? build_id_size : IDENTIFYING_BYTES);
    hash = mix_bytes(hash, module->name, strlen(module->name));
    module->stamp = (uint32_t)hash > HC_MAIN_PROGRAM ? (uint32_t)hash : UINT32_MAX;
    return true;
}

bool hc_module_find(uintptr_t address, struct hc_mapped_module *module)
{
    struct dl_find_object found;

    if (_dl_find_object((void *)address, &found) != 0)
        return false;
    /* The main program can have holes, and then `found` gives a segment and not the header. */
    if (found.dlfo_link_map == _r_debug.r_map)
        *module = main_program;
    else if (!describe_library(&found, module))
        return false;
    module->unwind_table = found.dlfo_eh_frame;
    return true;
}

const ElfW(Phdr) * hc_module_segment(const struct hc_mapped_module *module, uintptr_t address)
{
    for (int i = 0; i < module->segment_count; i++) {
        const ElfW(Phdr) *segment = &module->segments[i];

        if (segment->p_type == PT_LOAD && segment->p_flags & PF_R &&
            address - module->bias - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return NULL;
}

bool hc_module_holds(const struct hc_mapped_module *module, uintptr_t address, size_t size)
{
    const ElfW(Phdr) *segment = hc_module_segment(module, address);

    return segment && segment == hc_module_segment(module, address + size - 1);
}

size_t hc_module_code_bytes(const struct hc_mapped_module *module, uintptr_t address, size_t size)
{
    const ElfW(Phdr) *segment = hc_module_segment(module, address);

    if (!segment || !(segment->p_flags & PF_X))
        return 0;

    size_t left = module->bias + segment->p_vaddr + segment->p_memsz - address;
    return size < left ? size : left;
}

static size_t find_among_notes(const unsigned char *notes, size_t size, struct note_kind kind,
                               const unsigned char **value)
{
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t name_at = at + sizeof *note;
        size_t value_at = name_at + ((size_t)note->n_namesz + 3) / 4 * 4;

        at = value_at + ((size_t)note->n_descsz + 3) / 4 * 4;
        if (at <= size && note->n_descsz && note->n_type == kind.type &&
            note->n_namesz == sizeof kind.owner &&
            memcmp(notes + name_at, kind.owner, sizeof kind.owner) == 0) {
            *value = notes + value_at;
            return note->n_descsz;
        }
    }
    return 0;
}

static size_t find_note(const struct hc_mapped_module *module, struct note_kind kind,
                        const unsigned char **value)
{
    size_t size = 0;

    for (int i = 0; i < module->segment_count && size == 0; i++) {
        const ElfW(Phdr) *notes = &module->segments[i];
        uintptr_t start = module->bias + notes->p_vaddr;

        if (notes->p_type == PT_NOTE && hc_module_holds(module, start, notes->p_memsz))
            size = find_among_notes((const void *)start, notes->p_memsz, kind, value);
    }
    return size;
}

size_t hc_module_build_id(const struct hc_mapped_module *module, const unsigned char **id)
{
    return find_note(module, (struct note_kind){"GNU", NT_GNU_BUILD_ID}, id);
}

/* Reproducible builds drop the note, and the symbol is not seen in a library loaded after us. */
bool hc_module_is_go(const struct hc_mapped_module *module)
{
    const struct note_kind go_build_id = {"Go", 4};
    const unsigned char *unused = NULL;

    return find_note(module, go_build_id, &unused) != 0 ||
           hc_module_segment(module, (uintptr_t)_cgo_topofstack) != NULL;
}

bool hc_module_is_vdso(const struct hc_mapped_module *module)
{
    return (uintptr_t)module->segments - vdso_header < HEADER_BYTES;
}

void hc_module_path(const struct hc_mapped_module *module, char *path, size_t size)
{
    const char *name = hc_module_is_vdso(module) ? "[vdso]" : module->name;
    long length = 0;

    /* qemu-user answers only for the first, which is lost when the main thread leaves early. */
    if (module->stamp == HC_MAIN_PROGRAM)
        length = readlink("/proc/self/exe", path, size - 1);
    if (length < 0)
        length = readlink("/proc/thread-self/exe", path, size - 1);
    if (length > 0) {
        name = "";
    } else if (name == module->name && name[0] != '/') {
        length = syscall(SYS_getcwd, path, size - 1);
        if (length > 0)
            path[length - 1] = '/';
    }
    length = length < 0 ? 0 : length;

    size_t name_length = strnlen(name, size - 1 - length);
    memcpy(path + length, name, name_length);
    path[length + name_length] = '\0';
}
