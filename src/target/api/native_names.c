#include "target/api/native_names.h"

#include "common/demangle.h"
#include "stacks/unwind/module.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct mapped_elf {
    const char *bytes;
    size_t size;
};

struct symbol_search {
    uint64_t start; /* the range, in the file's addresses */
    uint64_t size;
    const unsigned char *build_id;
    size_t build_id_size;
    const ElfW(Sym) * best;
    const char *best_name;
};

static const void *part_of(struct mapped_elf image, uint64_t offset, uint64_t size)
{
    return offset <= image.size && size <= image.size - offset ? image.bytes + offset : NULL;
}

static bool is_better(const struct symbol_search *search, const ElfW(Sym) * symbol,
                      const char *name)
{
    if (!search->best || symbol->st_value != search->best->st_value)
        return !search->best || symbol->st_value < search->best->st_value;
    return hc_alias_is_better(name, ELF64_ST_BIND(symbol->st_info), search->best_name,
                              ELF64_ST_BIND(search->best->st_info));
}

static bool names_range(const struct symbol_search *search, const ElfW(Sym) * symbol)
{
    int type = ELF64_ST_TYPE(symbol->st_info);
    bool is_bare_label = type == STT_NOTYPE && ELF64_ST_BIND(symbol->st_info) != STB_LOCAL &&
                         symbol->st_value == search->start;

    return (type == STT_FUNC || type == STT_GNU_IFUNC || is_bare_label) &&
           symbol->st_shndx != SHN_UNDEF &&
           (symbol->st_value - search->start < search->size ||
            search->start - symbol->st_value < symbol->st_size);
}

static void search_table(struct symbol_search *search, struct mapped_elf image,
                         const ElfW(Shdr) * table, const ElfW(Shdr) * strings)
{
    const ElfW(Sym) *symbols = part_of(image, table->sh_offset, table->sh_size);
    const char *names = part_of(image, strings->sh_offset, strings->sh_size);

    if (!symbols || !names || strings->sh_size == 0 || names[strings->sh_size - 1] != '\0')
        return;
    for (const ElfW(Sym) *symbol = symbols; symbol < symbols + table->sh_size / sizeof *symbol;
         symbol++) {
        if (names_range(search, symbol) && symbol->st_name < strings->sh_size &&
            is_better(search, symbol, names + symbol->st_name)) {
            search->best = symbol;
            search->best_name = names + symbol->st_name;
        }
    }
}

/* Returns the name, to be freed, or NULL. A file that has been replaced has another build id. */
static char *name_in_image(struct symbol_search search, struct mapped_elf image)
{
    const ElfW(Ehdr) *header = part_of(image, 0, sizeof *header);
    bool is_same_build = search.build_id_size == 0;

    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return NULL;

    const ElfW(Shdr) *sections =
        part_of(image, header->e_shoff, header->e_shnum * sizeof *sections);
    for (int i = 0; sections && i < header->e_shnum; i++) {
        const ElfW(Shdr) *section = &sections[i];
        const void *bytes = part_of(image, section->sh_offset, section->sh_size);

        if (section->sh_type == SHT_NOTE && bytes && !is_same_build)
            is_same_build = memmem(bytes, section->sh_size, search.build_id, search.build_id_size);
        if ((section->sh_type == SHT_SYMTAB || section->sh_type == SHT_DYNSYM) &&
            section->sh_link < header->e_shnum)
            search_table(&search, image, section, &sections[section->sh_link]);
    }
    return search.best && is_same_build ? hc_display_name(search.best_name) : NULL;
}

static char *name_in_file(const struct symbol_search *search, const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    char *name = NULL;

    if (file < 0)
        return NULL;

    void *bytes = fstat(file, &status) == 0 && S_ISREG(status.st_mode)
                      ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0)
                      : MAP_FAILED;
    close(file);
    if (bytes != MAP_FAILED) {
        name = name_in_image(*search, (struct mapped_elf){bytes, status.st_size});
        munmap(bytes, status.st_size);
    }
    return name;
}

static char *name_in_debug_file(const struct symbol_search *search)
{
    char path[256] = "/usr/lib/debug/.build-id/";
    char *end = path + strlen(path);

    if (search->build_id_size < 2 || search->build_id_size > 64)
        return NULL;
    for (size_t i = 0; i < search->build_id_size; i++)
        end += sprintf(end, i == 0 ? "%02x/" : "%02x", search->build_id[i]);
    memcpy(end, ".debug", sizeof ".debug");
    return name_in_file(search, path);
}

static char *name_in_module(const struct symbol_search *search,
                            const struct hc_mapped_module *module, const char *path)
{
    if (hc_module_is_vdso(module)) /* the kernel maps all of it, section headers included */
        return name_in_image(*search,
                             (struct mapped_elf){(void *)getauxval(AT_SYSINFO_EHDR), SSIZE_MAX});

    char *name = name_in_file(search, path);
    if (!name && module->stamp == HC_MAIN_PROGRAM) /* it may have been deleted */
        name = name_in_file(search, "/proc/thread-self/exe");
    return name ? name : name_in_debug_file(search);
}

int hc_native_name(const struct hc_frame *function, char *buffer, size_t size)
{
    struct hc_mapped_module module;
    char path[PATH_MAX];

    if (!hc_module_find(function->address, &module) || module.stamp != function->module)
        return -ENOENT;

    struct symbol_search search = {.start = function->address - module.bias,
                                   .size = function->size};
    search.build_id_size = hc_module_build_id(&module, &search.build_id);
    hc_module_path(&module, path, sizeof path);

    char *name = name_in_module(&search, &module, path);
    int length = name ? snprintf(buffer, size, "%s", name)
                      : snprintf(buffer, size, "%s+0x%" PRIx64, basename(path), search.start);
    free(name);
    return length;
}
