/* debug_file.c - finds debug information that is kept in a file of its own, where GDB would. */
#include "collector/symbols/debug_file.h"

#include <elfutils/libdwelf.h>
#include <stdlib.h>
#include <zlib.h>

#define DEBUG_ROOT "/usr/lib/debug"

static struct hc_elf_file *find_by_build_id(const char *build_id)
{
    if (!build_id)
        return NULL;
    g_autofree char *path =
        g_strdup_printf(DEBUG_ROOT "/.build-id/%.2s/%s.debug", build_id, build_id + 2);
    return hc_elf_file_open(path, build_id);
}

static char *real_folder_of(const char *path)
{
    g_autofree char *real_path = realpath(path, NULL);
    return g_path_get_dirname(real_path ? real_path : path);
}

static bool has_checksum(const struct hc_elf_file *file, GElf_Word checksum)
{
    g_autoptr(Elf) elf = hc_elf_file_read(file);
    size_t size = 0;
    const char *bytes = elf_rawfile(elf, &size);
    return bytes && crc32_z(0, (const Bytef *)bytes, size) == checksum;
}

static struct hc_elf_file *find_by_debuglink(Elf *elf, const char *path, const char *build_id)
{
    static const struct {
        const char *above, *below;
    } places[] = {{"", ""}, {"", ".debug"}, {DEBUG_ROOT, ""}};

    GElf_Word checksum;
    const char *link = elf ? dwelf_elf_gnu_debuglink(elf, &checksum) : NULL;
    if (!link)
        return NULL;
    g_autofree char *folder = real_folder_of(path);
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *candidate =
            g_build_filename(places[i].above, folder, places[i].below, link, NULL);
        struct hc_elf_file *file = hc_elf_file_open(candidate, build_id);
        /* A link may bear the binary's own name, and so lead first to the binary. */
        g_autoptr(Elf) found = hc_elf_file_read(file);
        if (found && !hc_has_section(found, ".gnu_debuglink") &&
            (build_id || has_checksum(file, checksum)))
            return file;
        hc_elf_file_free(file);
    }
    return NULL;
}

struct hc_elf_file *hc_find_debug_file(Elf *elf, const char *path, const char *build_id,
                                       struct hc_debuginfod *servers)
{
    struct hc_elf_file *file = find_by_build_id(build_id);
    if (!file)
        file = find_by_debuglink(elf, path, build_id);
    g_autofree char *name = g_path_get_basename(path);
    return file ? file : hc_debuginfod_find(servers, build_id, name);
}

struct hc_elf_file *hc_find_shared_debug_file(Dwarf *dwarf, const char *dwarf_path,
                                              struct hc_debuginfod *servers)
{
    const char *link;
    const void *bytes;
    ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf, &link, &bytes);
    if (size <= 0)
        return NULL;
    g_autofree char *build_id = hc_build_id_text(bytes, size);
    g_autofree char *folder = real_folder_of(dwarf_path);
    g_autofree char *path = g_canonicalize_filename(link, *folder == '/' ? folder : "/");
    struct hc_elf_file *file = hc_elf_file_open(path, build_id);
    return file ? file : hc_find_debug_file(NULL, path, build_id, servers);
}
