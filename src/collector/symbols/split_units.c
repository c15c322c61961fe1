/*
 * split_units.c - leads libdw to split DWARF.
 *
 * libdw takes a split unit only from the .dwo file that its skeleton names. So the package is
 * copied once, the copy's section headers are narrowed to one unit at a time, which makes it that
 * unit's .dwo file, and the skeleton names the copy while libdw looks.
 */
#include "collector/symbols/split_units.h"

#include "collector/symbols/attributes.h"
#include "collector/symbols/plain_dwarf.h"

#include <dwarf.h>
#include <unistd.h>

enum { MOST_COLUMNS = 8 };

/* DWARF 5, section 7.3.5. GNU's index for DWARF 4 has the same layout, as version 2. */
struct index_header {
    uint32_t version, columns, units, slots;
};

struct hc_package {
    int copy;
    Elf *elf; /* of the copy, as it was before any narrowing */
    struct index_header index;
    GHashTable *rows;        /* a unit's id -> its row, from 1 */
    const uint32_t *offsets; /* row 0 says which section each column is for */
    const uint32_t *sizes;   /* has no row 0 */
};

static bool read_index(struct hc_package *package)
{
    GElf_Shdr header;
    const Elf_Data *data =
        elf_rawdata(hc_find_section(package->elf, ".debug_cu_index", &header), NULL);
    if (!data || data->d_size < sizeof package->index)
        return false;

    const struct index_header *index = data->d_buf;
    uint64_t slots = index->slots, cells = (uint64_t)index->units * index->columns;
    if ((index->version != 2 && index->version != 5) || index->columns > MOST_COLUMNS ||
        sizeof *index + slots * (sizeof(uint64_t) + sizeof(uint32_t)) +
                (index->columns + 2 * cells) * sizeof(uint32_t) >
            data->d_size)
        return false;

    uint64_t *ids = (uint64_t *)(index + 1);
    const uint32_t *rows = (const uint32_t *)(ids + slots);
    package->index = *index;
    package->offsets = rows + slots;
    package->sizes = package->offsets + index->columns + cells;
    for (size_t slot = 0; slot < slots; slot++)
        if (rows[slot] > 0 && rows[slot] <= index->units)
            g_hash_table_insert(package->rows, &ids[slot], GUINT_TO_POINTER(rows[slot]));
    return true;
}

static int copy_of(const char *path, bool only_if_zstd)
{
    struct hc_elf_file *file = hc_elf_file_open(path, NULL);
    Elf *elf = hc_elf_file_read(file);
    int copy =
        !only_if_zstd || hc_has_zstd_sections(file, elf) ? hc_plain_dwarf_copy(file, elf) : -1;
    elf_end(elf);
    hc_elf_file_free(file);
    return copy;
}

struct hc_package *hc_package_open(const char *path)
{
    g_autofree char *package_path = g_strconcat(path, ".dwp", NULL);
    int copy = copy_of(package_path, false);
    if (copy < 0)
        return NULL;

    struct hc_package *package = g_new0(struct hc_package, 1);
    package->copy = copy;
    package->elf = elf_begin(copy, ELF_C_READ, NULL);
    package->rows = g_hash_table_new(g_int64_hash, g_int64_equal);
    if (read_index(package))
        return package;
    hc_package_free(package);
    return NULL;
}

void hc_package_free(struct hc_package *package)
{
    if (!package)
        return;
    g_hash_table_unref(package->rows);
    elf_end(package->elf);
    close(package->copy);
    g_free(package);
}

/* NULL for a section that we do not read. */
static const char *section_of_column(const struct hc_package *package, size_t column)
{
    static const char *const names[] = {
        [1] = ".debug_info.dwo",        [3] = ".debug_abbrev.dwo",   [4] = ".debug_line.dwo",
        [6] = ".debug_str_offsets.dwo", [8] = ".debug_rnglists.dwo", /* macros, in version 2 */
    };
    uint32_t kind = package->offsets[column];
    return kind < G_N_ELEMENTS(names) - (package->index.version == 2) ? names[kind] : NULL;
}

/* Units that libdw has opened before are not disturbed: it reads a file's headers only once. */
static bool rewrite_header(struct hc_package *package, Elf_Scn *section, const GElf_Shdr *header)
{
    uint64_t offset = elf64_getehdr(package->elf)->e_shoff + elf_ndxscn(section) * sizeof *header;
    return pwrite(package->copy, header, sizeof *header, (off_t)offset) == sizeof *header;
}

static bool narrow_to_unit(struct hc_package *package, uint64_t id)
{
    size_t row = GPOINTER_TO_UINT(g_hash_table_lookup(package->rows, &id));
    size_t columns = package->index.columns;
    GElf_Shdr header;
    if (row == 0)
        return false;

    for (size_t column = 0; column < columns; column++) {
        const char *name = section_of_column(package, column);
        Elf_Scn *section = name ? hc_find_section(package->elf, name, &header) : NULL;
        if (!section)
            continue;
        uint64_t offset = package->offsets[row * columns + column];
        uint64_t size = package->sizes[(row - 1) * columns + column];
        if (offset + size > header.sh_size)
            return false;
        header.sh_offset += offset;
        header.sh_size = size;
        if (!rewrite_header(package, section, &header))
            return false;
    }

    /* A .dwo file has no index. Given a section of that name, libdw 0.188 ignores all the rest. */
    static const char *const indexes[] = {".debug_cu_index", ".debug_tu_index"};
    for (size_t i = 0; i < G_N_ELEMENTS(indexes); i++) {
        Elf_Scn *section = hc_find_section(package->elf, indexes[i], &header);
        header.sh_name = 0;
        if (section && !rewrite_header(package, section, &header))
            return false;
    }
    return true;
}

/* The path may cover the strings after the name, or the section's spare bytes, until restored. */
static void link_to_copy(Dwarf_Die *skeleton, Dwarf_Attribute *dwo_name, int copy)
{
    char *name = (char *)dwarf_formstring(dwo_name);
    char path[HC_SPARE_BYTES], saved[HC_SPARE_BYTES];
    size_t size = g_snprintf(path, sizeof path, "/proc/self/fd/%d", copy) + 1;
    Dwarf_Die split;

    /* What follows a name in the entry itself is the attributes that libdw is about to read. */
    if (dwarf_whatform(dwo_name) == DW_FORM_string && strlen(name) + 1 < size)
        return;
    memcpy(saved, name, size);
    memcpy(name, path, size);
    dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
    memcpy(name, saved, size);
}

void hc_link_split_unit(Dwarf_Die *skeleton, struct hc_package *package, const char *folder)
{
    uint64_t id;
    Dwarf_Attribute dwo_name;
    if (dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, NULL, &id, NULL, NULL) != 0 ||
        !(dwarf_attr(skeleton, DW_AT_dwo_name, &dwo_name) ||
          dwarf_attr(skeleton, DW_AT_GNU_dwo_name, &dwo_name)) ||
        !dwarf_formstring(&dwo_name))
        return;
    if (package && narrow_to_unit(package, id)) {
        link_to_copy(skeleton, &dwo_name, package->copy);
        return;
    }

    /* libdw would also look from the file's own folder, but a copy has another. */
    const char *name = dwarf_formstring(&dwo_name);
    const char *compiled_in = hc_text_attribute(skeleton, DW_AT_comp_dir) ?: ".";
    g_autofree char *base = g_canonicalize_filename(compiled_in, folder);
    g_autofree char *path = g_canonicalize_filename(name, base);
    g_autofree char *beside = g_canonicalize_filename(name, folder);
    int copy = access(path, F_OK) == 0 ? copy_of(path, g_path_is_absolute(compiled_in))
                                       : copy_of(beside, false);
    if (copy >= 0) {
        link_to_copy(skeleton, &dwo_name, copy);
        close(copy);
    }
}
