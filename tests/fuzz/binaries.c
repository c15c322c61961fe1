/*
 * binaries.c - a real program, or the cache's copy of its DWARF, with damage that the input lists.
 *
 * Such a file is too large to be the input itself. scripts/fuzz builds the programs.
 */
#include "collector/symbols/elf_file.h"
#include "collector/symbols/symbols.h"
#include "collector/unwind/module_copy.h"
#include "fuzz/fuzz.h"
#include "stacks/unwind/go_rules.h"

#include <zlib.h>

enum { LOOKUPS = 200, MOST_LINES = 8 };

static GByteArray *contents_of(const char *path)
{
    char *bytes = NULL;
    gsize size = 0;

    if (!g_file_get_contents(path, &bytes, &size, NULL))
        g_error("cannot read %s", path);
    return g_byte_array_new_take((guint8 *)bytes, size);
}

static GElf_Shdr section_of(GByteArray *file, const char *name)
{
    elf_version(EV_CURRENT);

    g_autoptr(Elf) elf = elf_memory((char *)file->data, file->len);
    GElf_Shdr header;

    g_assert(hc_find_section(elf, name, &header));
    return header;
}

/* Most damage lands near the start of the part, where its headers are. */
static void damage(guint8 *part, size_t size, struct input input)
{
    while (input.size > 0) {
        uint64_t choice = take_number(&input, 1);
        size_t at = (take_number(&input, 3) >> choice % 16) % size;

        take_bytes(&input, part + at, MIN(1U << choice / 16 % 4, size - at));
    }
}

static void look_up(const char *path, GElf_Shdr text)
{
    struct hc_symbols *symbols = hc_symbols_new();
    struct hc_binary *binary =
        hc_symbols_capture(symbols, &(struct hc_loaded_module){.path = path});
    const struct hc_elf_file *file = hc_binary_file(binary);
    struct hc_module_copy *copy = file ? hc_module_copy_hold(file) : NULL;
    struct hc_source_line lines[MOST_LINES];

    for (uint64_t at = 0; at < text.sh_size; at += 1 + text.sh_size / LOOKUPS) {
        uint64_t address = text.sh_addr + at;
        const struct hc_native_function *function = hc_binary_function(binary, address, 0, 0);

        g_assert(function->name);
        hc_binary_declaration(binary, function);
        g_assert(hc_binary_lines(binary, address, lines, MOST_LINES) <= MOST_LINES);
        if (copy && copy->sections.go_table)
            hc_go_rule(copy->sections.go_table, address, &(struct hc_rule){0});
    }
    hc_module_copy_release(copy);
    hc_binary_release(binary);
    hc_symbols_free(symbols);
}

/* Any of the file is damaged, unless a section is named. */
static void look_up_in_damaged(const char *program, const char *section, struct input input)
{
    g_autoptr(GByteArray) file = contents_of(program);
    GElf_Shdr text = section_of(file, ".text");
    GElf_Shdr part = section ? section_of(file, section) : (GElf_Shdr){.sh_size = file->len};

    damage(file->data + part.sh_offset, part.sh_size, input);
    look_up(file_of((struct input){file->data, file->len}), text);
}

FUZZ_TARGET(elf)
{
    static const char *const sections[] = {NULL,          ".symtab",     ".debug_aranges",
                                           ".debug_info", ".debug_line", ".debug_abbrev"};
    const char *section = sections[take_number(&input, 1) % G_N_ELEMENTS(sections)];

    look_up_in_damaged("programs/c", section, input);
}

FUZZ_TARGET(go_table)
{
    static const char *const sections[] = {".gopclntab", ".noptrdata", ".rodata"};
    const char *section = sections[take_number(&input, 1) % G_N_ELEMENTS(sections)];

    look_up_in_damaged("programs/go", section, input);
}

static char *path_of_only_copy(void)
{
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "hotcharge", NULL);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    const char *name = listing ? g_dir_read_name(listing) : NULL;

    g_assert(name);
    return g_build_filename(folder, name, NULL);
}

/* The checksum is made right, or the damage would never be read. */
FUZZ_TARGET(dwarf_cache)
{
    static char *path;
    static GByteArray *sound;
    static GElf_Shdr text;
    uint32_t checksum;

    if (!path) {
        g_autoptr(GByteArray) program = contents_of("programs/c-compressed");

        text = section_of(program, ".text");
        look_up("programs/c-compressed", text);
        path = path_of_only_copy();
        sound = contents_of(path);
    }

    g_autofree guint8 *copy = g_memdup2(sound->data, sound->len);
    size_t size = sound->len - sizeof checksum;
    damage(copy, size, input);
    checksum = crc32(0, copy, size);
    memcpy(copy + size, &checksum, sizeof checksum);
    g_assert(g_file_set_contents_full(path, (const char *)copy, sound->len,
                                      G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL));
    look_up("programs/c-compressed", text);
}
