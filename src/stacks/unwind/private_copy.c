#include "stacks/unwind/private_copy.h"

#include "stacks/arch/arch.h"
#include "stacks/unwind/gnu_hash.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef DT_RELR /* before glibc 2.36 */
#define DT_RELRSZ 35
#define DT_RELR 36
#endif

enum { MOST_SEGMENTS = 16 };

struct headers {
    ElfW(Ehdr) file;
    ElfW(Phdr) segments[MOST_SEGMENTS];
};

static bool map_segment(char *base, const ElfW(Phdr) * segment, int file)
{
    size_t slack = segment->p_vaddr % getpagesize();
    char *start = base + segment->p_vaddr;
    int protection = PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                     (segment->p_flags & PF_X ? PROT_EXEC : 0);

    return mmap(start - slack, slack + segment->p_filesz, protection, MAP_PRIVATE | MAP_FIXED, file,
                (off_t)(segment->p_offset - slack)) != MAP_FAILED;
}

/* Returns 0 or an errno value. */
static int map_file(struct hc_private_copy *copy, int file)
{
    struct headers headers;
    const ElfW(Dyn) *dynamic = NULL;
    size_t size = 0;

    if (pread(file, &headers, sizeof headers, 0) != sizeof headers ||
        memcmp(headers.file.e_ident, ELFMAG, SELFMAG) != 0 ||
        headers.file.e_phoff != sizeof headers.file || headers.file.e_phnum > MOST_SEGMENTS)
        return ENOEXEC;

    const ElfW(Phdr) *end = headers.segments + headers.file.e_phnum;
    for (const ElfW(Phdr) *segment = headers.segments; segment < end; segment++)
        if (segment->p_type == PT_LOAD)
            size = segment->p_vaddr + segment->p_memsz;
    copy->base = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (copy->base == MAP_FAILED)
        return errno;
    for (const ElfW(Phdr) *segment = headers.segments; segment < end; segment++) {
        if (segment->p_type == PT_LOAD && !map_segment(copy->base, segment, file))
            return errno;
        if (segment->p_type == PT_LOAD && segment->p_memsz > segment->p_filesz)
            copy->zeroed_data = copy->base + segment->p_vaddr + segment->p_filesz;
        if (segment->p_type == PT_DYNAMIC)
            dynamic = (const void *)(copy->base + segment->p_vaddr);
    }
    copy->dynamic = dynamic; /* last, so that a copy that is half mapped is never linked */
    return 0;
}

static uintptr_t dynamic_value(const ElfW(Dyn) * dynamic, int tag)
{
    while (dynamic->d_tag != DT_NULL && dynamic->d_tag != tag)
        dynamic++;
    return dynamic->d_tag == tag ? dynamic->d_un.d_val : 0;
}

static void relocate(const struct hc_private_copy *copy, uintptr_t table, size_t bytes,
                     void *(*import)(const char *name))
{
    const ElfW(Rela) *first = (const void *)(copy->base + table);

    for (const ElfW(Rela) *next = first; next < first + bytes / sizeof *first; next++) {
        const ElfW(Sym) *symbol = &copy->symbols[ELF64_R_SYM(next->r_info)];
        bool is_imported = symbol != copy->symbols && symbol->st_shndx == SHN_UNDEF;
        char *target =
            is_imported ? import(copy->names + symbol->st_name) : copy->base + symbol->st_value;

        if (hc_relocation_stores_address(ELF64_R_TYPE(next->r_info)))
            *(char **)(copy->base + next->r_offset) = target + next->r_addend;
    }
}

/* DT_RELR: an even entry is a word's place, and an odd one has a bit for each of the next 63. */
static void relocate_packed(char *base, uintptr_t table, size_t bytes)
{
    const uintptr_t *first = (const void *)(base + table);
    uintptr_t *word = (void *)base;

    for (const uintptr_t *next = first; next < first + bytes / sizeof *first; next++) {
        if (*next % 2 == 0) {
            word = (void *)(base + *next);
            *word++ += (uintptr_t)base;
            continue;
        }
        for (int bit = 1; bit < __ELF_NATIVE_CLASS; bit++, word++)
            if (*next >> bit & 1)
                *word += (uintptr_t)base;
    }
}

int hc_private_copy_map(struct hc_private_copy *copy, const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);

    if (file < 0)
        return errno;

    int error = map_file(copy, file);
    close(file);
    return error;
}

bool hc_private_copy_link(struct hc_private_copy *copy, void *(*import)(const char *name))
{
    const ElfW(Dyn) *dynamic = copy->dynamic;

    if (!dynamic || !dynamic_value(dynamic, DT_GNU_HASH))
        return false;
    /* It begins in the file's last page, and goes on in the pages reserved for it. */
    if (copy->zeroed_data)
        memset(copy->zeroed_data, 0, -(uintptr_t)copy->zeroed_data % getpagesize());
    copy->symbols = (const void *)(copy->base + dynamic_value(dynamic, DT_SYMTAB));
    copy->names = copy->base + dynamic_value(dynamic, DT_STRTAB);
    relocate_packed(copy->base, dynamic_value(dynamic, DT_RELR), dynamic_value(dynamic, DT_RELRSZ));
    relocate(copy, dynamic_value(dynamic, DT_RELA), dynamic_value(dynamic, DT_RELASZ), import);
    relocate(copy, dynamic_value(dynamic, DT_JMPREL), dynamic_value(dynamic, DT_PLTRELSZ), import);
    return true;
}

void *hc_private_copy_find(const struct hc_private_copy *copy, const char *name)
{
    const struct hc_gnu_hash_table *table =
        (const void *)(copy->base + dynamic_value(copy->dynamic, DT_GNU_HASH));
    const uint32_t *buckets = (const void *)(table->filter + table->filter_words);
    const uint32_t *hashes = buckets + table->bucket_count;

    for (uint32_t index = buckets[hc_gnu_hash(name) % table->bucket_count]; index != 0; index++) {
        const ElfW(Sym) *symbol = &copy->symbols[index];

        if (symbol->st_shndx != SHN_UNDEF && strcmp(copy->names + symbol->st_name, name) == 0)
            return copy->base + symbol->st_value;
        if (hashes[index - table->first_hashed] & 1) /* the last of its bucket */
            break;
    }
    return NULL;
}
