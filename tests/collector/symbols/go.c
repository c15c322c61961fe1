/* go.c - Go's own table names a stripped program as its symbols and DWARF would. */
#include "collector/symbols/binaries.h"
#include "collector/symbols/go_names.h"
#include "collector/symbols/source_map.h"

/* TEST_GO names another toolchain. */
#define GO_BUILD                                                                                   \
    "cp " PROGRAMS "shares.go . && HOME=$PWD GOCACHE=${TEST_GO_CACHE:-$PWD/cache} GOFLAGS= "       \
    "${TEST_GO:-go} build -o whole "

enum { MOST_LINES = 16 };

/* The second is linked by the C linker, which puts C's code ahead of Go's. */
static const char *const linkings[] = {"", "-ldflags -linkmode=external"};

static void assert_same_lines(const struct hc_source_line *ours, const struct hc_source_line *dwarf,
                              size_t count)
{
    for (size_t i = 0; i < count; i++) {
        ck_assert_pstr_eq(ours[i].function, dwarf[i].function);
        ck_assert_int_eq(ours[i].line, dwarf[i].line);
        ck_assert_str_eq(strrchr(ours[i].file, '/'), strrchr(dwarf[i].file, '/'));
    }
}

START_TEST(a_stripped_go_program_has_names_lines_and_inlined_calls)
{
    skip_unless_installed("go");
    must_run(GO_BUILD "%s shares.go && strip -o stripped whole", linkings[_i]);

    struct hc_binary *binary = capture_file("stripped");
    struct range heavy = symbol_range("whole", "main.heavy");
    const struct hc_native_function *function = hc_binary_function(binary, heavy.start + 1, 0, 0);
    ck_assert_str_eq(function->name, "main.heavy");
    ck_assert_uint_eq(function->start, heavy.start);
    ck_assert_uint_eq(function->end, heavy.start + heavy.size);
    assert_contains(hc_binary_declaration(binary, function).file, "/shares.go");
    ck_assert_int_eq(hc_binary_declaration(binary, function).line, 18);

    struct hc_elf_file *file = hc_elf_file_open("whole", NULL);
    struct hc_source_map *map =
        hc_source_map_new(file, NULL, &(struct hc_debuginfod){.has_given_up = true});
    int inlined = 0;
    for (uint64_t address = heavy.start; address < function->end; address++) {
        struct hc_source_line ours[MOST_LINES], dwarf[MOST_LINES];
        size_t count = hc_binary_lines(binary, address, ours, MOST_LINES);

        ck_assert_uint_eq(count, hc_source_map_lines(map, address, dwarf, MOST_LINES));
        assert_same_lines(ours, dwarf, count);
        inlined += count == 2 && g_str_equal(ours[0].function, "main.mix") && ours[0].line == 14 &&
                   ours[1].line == 20;
    }
    ck_assert_int_gt(inlined, 0);
    hc_source_map_free(map);
    hc_elf_file_free(file);
}

/* Returns how many of the addresses still have a function. */
static int look_all_over(char *bytes, size_t size, const GElf_Shdr *text)
{
    enum { LOOKS = 200 };
    g_autoptr(Elf) elf = elf_memory(bytes, size);
    struct hc_go_names *names = hc_go_names_new(elf);
    int named = 0;

    for (int i = 0; names && i < LOOKS; i++) {
        uint64_t address = text->sh_addr + text->sh_size * i / LOOKS;
        const struct hc_native_function *function = hc_go_names_function(names, address);
        struct hc_source_line lines[MOST_LINES];

        named += function && strlen(function->name) > 0;
        hc_go_names_declaration(names, address);
        for (size_t count = hc_go_names_lines(names, address, lines, MOST_LINES); count-- > 0;)
            ck_assert(strlen(lines[count].file) > 0 && lines[count].line >= 0);
    }
    hc_go_names_free(names);
    return named;
}

START_TEST(a_damaged_go_table_does_no_harm)
{
    enum { ROUNDS = 200, HEADER_BYTES = 72 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree char *sound = NULL;
    GElf_Shdr table, text;
    size_t size;

    skip_unless_installed("go");
    must_run(GO_BUILD "-ldflags '-s -w' shares.go");
    ck_assert(g_file_get_contents("whole", &sound, &size, NULL));

    g_autoptr(Elf) elf = elf_memory(sound, size);
    ck_assert(hc_find_section(elf, ".gopclntab", &table) && hc_find_section(elf, ".text", &text));
    ck_assert_int_gt(look_all_over(sound, size, &text), 160);
    ck_assert_int_eq(look_all_over(sound, table.sh_offset + table.sh_size / 2, &text), 0);
    for (int round = 0; round < ROUNDS; round++) {
        g_autofree char *bytes = g_memdup2(sound, size);
        bool hits_header = round % 2;

        for (int i = 0; i < (hits_header ? 1 : round * 200); i++)
            bytes[table.sh_offset +
                  g_rand_int_range(random, 0, hits_header ? HEADER_BYTES : (int)table.sh_size)] =
                (char)g_rand_int(random);
        look_all_over(bytes, size, &text);
    }
}

TEST_CASE("go")
{
    use_symbols(tests);
    tcase_add_loop_test(tests, a_stripped_go_program_has_names_lines_and_inlined_calls, 0,
                        G_N_ELEMENTS(linkings));
    tcase_add_test(tests, a_damaged_go_table_does_no_harm);
}
