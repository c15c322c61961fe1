/* dwarf_file.c - opens a file's DWARF, and narrows what libdw sees of it. */
#include "collector/symbols/dwarf_file.h"

#include "collector/symbols/debug_file.h"
#include "collector/symbols/dwarf_cache.h"
#include "collector/symbols/plain_dwarf.h"

#include <dwarf.h>
#include <stdlib.h>
#include <unistd.h>

/* Names the file into which dwz has moved some of the DWARF. */
#define SHARED_LINK ".gnu_debugaltlink"

/* Past this, writing a copy of what is not compressed would cost more than reading it does. */
enum { MOST_PLAIN_BYTES_CACHED = 4 << 20 };

static void hide_section(Elf *elf, const char *name)
{
    GElf_Shdr header;
    Elf_Scn *section = hc_find_section(elf, name, &header);
    header.sh_type = SHT_NOBITS;
    if (section)
        gelf_update_shdr(section, &header);
}

/* libdw reads and inflates every section that it knows at once, but passes over an empty one. */
static void hide_unused_sections(Elf *elf)
{
    static const char *const unused[] = {
        ".debug_loc",     ".debug_loclists", ".debug_macro",
        ".debug_macinfo", ".debug_pubnames", ".debug_frame",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(unused); i++)
        hide_section(elf, unused[i]);
}

/* Closes `descriptor`, which may be -1. */
static Elf *map_copy(int descriptor)
{
    if (descriptor < 0)
        return NULL;
    g_autoptr(Elf) copy = elf_begin(descriptor, ELF_C_READ_MMAP_PRIVATE, NULL);
    bool is_whole = elf_cntl(copy, ELF_C_FDREAD) == 0;
    close(descriptor);
    return is_whole ? g_steal_pointer(&copy) : NULL;
}

/* The file itself cannot be mapped, as it may be overwritten. A small one is in memory already. */
static bool is_worth_caching(const struct hc_elf_file *file, Elf *elf)
{
    return hc_has_compressed_dwarf(elf) ||
           (!file->copy && file->build_id && file->status.st_size <= MOST_PLAIN_BYTES_CACHED &&
            hc_has_section(elf, ".debug_info"));
}

/* `is_copy` says whether a copy is needed in any case, and then whether one is read. */
static Dwarf *open_dwarf(const struct hc_elf_file *file, bool hides_shared_link, bool *is_copy)
{
    Elf *elf = hc_elf_file_read(file), *copy = NULL;
    if (!elf)
        return NULL;
    hide_unused_sections(elf);
    if (is_worth_caching(file, elf))
        copy = map_copy(hc_cached_dwarf_copy(file, elf));
    else if (*is_copy)
        copy = map_copy(hc_plain_dwarf_copy(file, elf));
    *is_copy = copy != NULL;
    if (copy) {
        elf_end(elf);
        elf = copy;
    }
    if (hides_shared_link)
        hide_section(elf, SHARED_LINK);

    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    if (dwarf)
        elf_cntl(elf, ELF_C_FDDONE);
    else
        elf_end(elf);
    return dwarf;
}

static void close_dwarf(Dwarf *dwarf)
{
    Elf *elf = dwarf_getelf(dwarf);
    dwarf_end(dwarf);
    elf_end(elf);
}

static void attach_shared_dwarf(struct hc_dwarf_file *dwarf, const struct hc_elf_file *file,
                                struct hc_debuginfod *servers)
{
    struct hc_elf_file *shared_file = hc_find_shared_debug_file(dwarf->whole, file->path, servers);
    dwarf->shared = open_dwarf(shared_file, true, &(bool){false});
    hc_elf_file_free(shared_file);
    if (dwarf->shared) {
        dwarf_setalt(dwarf->whole, dwarf->shared);
        return;
    }

    /* Left with the link, libdw would read whatever has that name now, of any build. */
    close_dwarf(dwarf->whole);
    dwarf->whole = open_dwarf(file, true, &dwarf->is_copy);
}

static Elf_Data *find_info(Elf *elf)
{
    GElf_Shdr header;
    Elf_Scn *section = hc_find_section(elf, ".debug_info", &header);
    if (!section)
        section = hc_find_section(elf, ".zdebug_info", &header);
    Elf_Data *data = elf_getdata(section, NULL);
    return data && data->d_buf ? data : NULL;
}

struct hc_dwarf_file *hc_dwarf_file_open(const struct hc_elf_file *file, bool must_be_copy,
                                         struct hc_debuginfod *servers)
{
    struct hc_dwarf_file *dwarf = g_new0(struct hc_dwarf_file, 1);
    dwarf->is_copy = must_be_copy;
    dwarf->whole = open_dwarf(file, false, &dwarf->is_copy);
    if (hc_has_section(dwarf_getelf(dwarf->whole), SHARED_LINK))
        attach_shared_dwarf(dwarf, file, servers);
    dwarf->shown = find_info(dwarf_getelf(dwarf->whole));
    if (!dwarf->shown) {
        hc_dwarf_file_close(dwarf);
        return NULL;
    }
    g_autofree char *real_path = realpath(file->path, NULL);
    dwarf->folder = real_path ? g_path_get_dirname(real_path) : g_strdup("/");
    dwarf->info = dwarf->shown->d_buf;
    dwarf->info_size = dwarf->shown->d_size;
    return dwarf;
}

void hc_dwarf_file_close(struct hc_dwarf_file *file)
{
    if (!file)
        return;
    if (file->shown)
        hc_dwarf_file_show_whole(file); /* libelf may free the buffer */
    close_dwarf(file->whole);
    close_dwarf(file->shared);
    g_free(file->folder);
    g_free(file);
}

void hc_dwarf_file_show(struct hc_dwarf_file *file, struct hc_dwarf_part part)
{
    file->shown->d_buf = file->info + part.offset;
    file->shown->d_size = part.size;
}

void hc_dwarf_file_show_whole(struct hc_dwarf_file *file)
{
    hc_dwarf_file_show(file, (struct hc_dwarf_part){.size = file->info_size});
}

Dwarf *hc_dwarf_file_begin(struct hc_dwarf_file *file, struct hc_dwarf_part part)
{
    hc_dwarf_file_show(file, part);
    Dwarf *dwarf = dwarf_begin_elf(dwarf_getelf(file->whole), DWARF_C_READ, NULL);
    if (dwarf && file->shared)
        dwarf_setalt(dwarf, file->shared);
    return dwarf;
}

static bool may_lead_outside(Dwarf_Abbrev *abbreviation)
{
    unsigned name, form;
    for (size_t i = 0; dwarf_getabbrevattr(abbreviation, i, &name, &form, NULL) == 0; i++)
        if (form == DW_FORM_ref_addr || form == DW_FORM_ref_sig8 || form == DW_FORM_indirect ||
            name == DW_AT_dwo_name || name == DW_AT_GNU_dwo_name)
            return true;
    return false;
}

bool hc_unit_stands_alone(Dwarf_Die *unit)
{
    size_t size = 0;
    for (Dwarf_Off offset = 0;; offset += size) {
        Dwarf_Abbrev *abbreviation = dwarf_getabbrev(unit, offset, &size);
        if (abbreviation == DWARF_END_ABBREV)
            return true;
        if (!abbreviation || may_lead_outside(abbreviation))
            return false;
    }
}
