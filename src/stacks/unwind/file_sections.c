#include "stacks/unwind/file_sections.h"

#include "base/pages.h"
#include "stacks/unwind/go_rules.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    MOST_FILES = 64,
    MOST_GO_FILES = 4,
    MOST_SECTIONS = 96,
    COMPARED_BYTES = 1024, /* the headers, and as a rule the build id */
};

HC_LARGE static struct mapped_file {
    uint32_t stamp;
    struct hc_file_sections sections;
} files[MOST_FILES];
static int file_count;

static struct hc_go_table go_tables[MOST_GO_FILES];
static int go_table_count;

/* The file may have been replaced since it was loaded. */
static bool read_header(int file, const struct hc_mapped_module *module, ElfW(Ehdr) * header)
{
    char start[COMPARED_BYTES];

    if (pread(file, start, sizeof start, 0) != sizeof start)
        return false;
    memcpy(header, start, sizeof *header);

    uintptr_t loaded = (uintptr_t)module->segments - header->e_phoff;
    const ElfW(Phdr) *segment = hc_module_segment(module, loaded);
    return segment && segment->p_offset == 0 && module->bias + segment->p_vaddr == loaded &&
           memcmp(start, (const void *)loaded, MIN(sizeof start, segment->p_filesz)) == 0;
}

static struct hc_section map_section(int file, const ElfW(Shdr) * section)
{
    char last_byte = 0; /* a read past the file's end would raise SIGBUS */

    if (section->sh_size == 0 || section->sh_size > HC_LARGEST_SECTION ||
        section->sh_flags & SHF_COMPRESSED ||
        pread(file, &last_byte, 1, (off_t)(section->sh_offset + section->sh_size - 1)) != 1)
        return (struct hc_section){0};

    size_t slack = section->sh_offset % getpagesize();
    const char *pages = mmap(NULL, slack + section->sh_size, PROT_READ, MAP_PRIVATE, file,
                             (off_t)(section->sh_offset - slack));
    return pages == MAP_FAILED ? (struct hc_section){0}
                               : (struct hc_section){pages + slack, section->sh_size};
}

/* Its alignment spares us the reading of most other sections' names. */
static bool is_debug_frame(int file, const ElfW(Shdr) * section, const ElfW(Shdr) * names)
{
    static const char wanted[] = ".debug_frame";
    char name[sizeof wanted];

    return section->sh_type == SHT_PROGBITS && !(section->sh_flags & SHF_ALLOC) &&
           section->sh_addralign > 1 &&
           pread(file, name, sizeof name, (off_t)(names->sh_offset + section->sh_name)) ==
               sizeof name &&
           memcmp(name, wanted, sizeof name) == 0;
}

static void map_sections(int file, const struct hc_mapped_module *module,
                         struct hc_file_sections *found)
{
    ElfW(Ehdr) header;
    ElfW(Shdr) sections[MOST_SECTIONS];

    if (!read_header(file, module, &header) || header.e_shnum > MOST_SECTIONS ||
        header.e_shstrndx >= header.e_shnum)
        return;

    ssize_t size = (ssize_t)(header.e_shnum * sizeof *sections);
    if (pread(file, sections, size, (off_t)header.e_shoff) != size)
        return;
    for (const ElfW(Shdr) *section = sections; section < sections + header.e_shnum; section++) {
        if (section->sh_type == SHT_SYMTAB && section->sh_offset % sizeof(uintptr_t) == 0)
            found->symbols = map_section(file, section);
        else if (section->sh_flags & SHF_EXECINSTR && section->sh_size > found->text.size)
            found->text = (struct hc_range){section->sh_addr, section->sh_size};
        else if (is_debug_frame(file, section, &sections[header.e_shstrndx]))
            found->debug_frame = map_section(file, section);
    }
}

/* The loader, libc and this library have unwind data throughout. */
static bool may_need_sections(const struct hc_mapped_module *module)
{
    return !hc_module_is_vdso(module) && module->bias != _r_debug.r_ldbase &&
           !hc_module_segment(module, (uintptr_t)getpagesize) &&
           !hc_module_segment(module, (uintptr_t)may_need_sections);
}

static int map_module(struct dl_phdr_info *info, size_t size, void *unused)
{
    struct hc_mapped_module module;
    struct hc_file_sections found = {0};

    (void)size, (void)unused;
    if (!hc_module_find((uintptr_t)info->dlpi_phdr, &module) ||
        (module.stamp != HC_MAIN_PROGRAM && !may_need_sections(&module)))
        return 0;

    int file = open(module.stamp == HC_MAIN_PROGRAM ? "/proc/self/exe" : module.name,
                    O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file >= 0) {
        map_sections(file, &module, &found);
        close(file);
    }
    if (go_table_count < MOST_GO_FILES && hc_module_is_go(&module) &&
        hc_go_table_of_loaded(&module, &go_tables[go_table_count]))
        found.go_table = &go_tables[go_table_count++];
    if (found.symbols.size || found.debug_frame.size || found.go_table)
        files[file_count++] = (struct mapped_file){module.stamp, found};
    return file_count == MOST_FILES;
}

void hc_file_sections_map(void)
{
    dl_iterate_phdr(map_module, NULL);
}

struct hc_file_sections hc_file_sections_of(const struct hc_mapped_module *module)
{
    if (module->sections)
        return *module->sections;
    for (int i = 0; i < file_count; i++)
        if (files[i].stamp == module->stamp)
            return files[i].sections;
    return (struct hc_file_sections){0};
}
