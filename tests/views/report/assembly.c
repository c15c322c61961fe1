/* assembly.c - annotate --asm: logged compiles whose every figure is known, and real programs. */
#include "support/known.h"
#include "support/support.h"
#include "views/assembly/decoder.h"

#include <elf.h>

#define ASM "\"$HOTCHARGE\" annotate --asm "
#define PROGRAM "\"$SOURCE_DIR\"/tests/views/report/programs/divides.c"
#define RECORD "\"$HOTCHARGE\" run --jitlog log -- "

enum { CODE_START = 0x7000, MS = 1000000 };

/* A loop and a return; code of the same size with no loop; and where the loop's jump is. */
#ifdef __x86_64__
static const char LOOP[] = "\x31\xc0\x48\xff\xcf\x75\xfb\xc3";
static const char FLAT[] = "\x90\x90\x90\x90\x90\x90\x90\xc3";
enum { JUMP_OFFSET = 5 };
static const char LISTING[] = "    self   of it  address  code\n"
                              "   25.0%   25.0%     7000      xorl    %eax, %eax\n"
                              "                     7002  >   decq    %rdi\n"
                              "   75.0%   75.0%     7005    ^ jne     0x7002\n"
                              "                     7007      retq\n";
#else
static const char LOOP[] = "\x00\x04\x00\xd1\xe0\xff\xff\xb5\xc0\x03\x5f\xd6";
static const char FLAT[] = "\x1f\x20\x03\xd5\x1f\x20\x03\xd5\xc0\x03\x5f\xd6";
enum { JUMP_OFFSET = 4 };
static const char LISTING[] = "    self   of it  address  code\n"
                              "   25.0%   25.0%     7000  >   sub     x0, x0, #1\n"
                              "   75.0%   75.0%     7004    ^ cbnz    x0, #0x7000\n"
                              "                     7008      ret\n";
#endif

static const struct {
    guint16 machine;
    enum hc_control_flow flow;
    guint8 code[16];
    guint size;
    const char *text;
    guint64 target;
} decodings[] = {
    {EM_X86_64, HC_CONTROL_CALL, "\xe8\x10\0\0\0", 5, "callq", 0x1015},
    {EM_X86_64, HC_CONTROL_JUMP, "\xe2\xfe", 2, "loop", 0x1000},
    {EM_X86_64, HC_CONTROL_JUMP, "\xff\xe0", 2, "*%rax", 0},
    {EM_X86_64, HC_CONTROL_RETURN, "\xc2\x08\0", 3, "ret", 0},
#ifdef __x86_64__
    /* Capstone 4 reads a byte too many of the first, and does not know the second. */
    {EM_X86_64, HC_CONTROL_NEXT, "\x62\xf2\xf5\x78\xa8\xe2\x90", 6, "", 0},
    {EM_X86_64, HC_CONTROL_NEXT, "\x62\xf3\x7d\x20\x3f\x07\0", 7, "", 0},
#endif
    {EM_AARCH64, HC_CONTROL_CALL, "\x04\0\0\x94", 4, "bl", 0x1010},
    {EM_AARCH64, HC_CONTROL_CALL, "\0\0\x3f\xd6", 4, "blr", 0},
    {EM_AARCH64, HC_CONTROL_JUMP, "\x40\0\x18\x36", 4, "tbz", 0x1008},
    {EM_AARCH64, HC_CONTROL_JUMP, "\xe1\xff\xff\x54", 4, "b.ne", 0xffc},
    {EM_AARCH64, HC_CONTROL_RETURN, "\xc0\x03\x5f\xd6", 4, "ret", 0},
    {EM_AARCH64, HC_CONTROL_NEXT, "\xff\xff\xff\xff", 4, ".byte", 0},
};

START_TEST(branches_of_both_processors_are_decoded)
{
    struct hc_decoder *decoder = hc_decoder_new(decodings[_i].machine, NULL);
    struct hc_decoded decoded =
        hc_decoder_read(decoder, decodings[_i].code, sizeof decodings[_i].code, 0x1000);

    assert_contains(decoded.text, decodings[_i].text);
    ck_assert_uint_eq(decoded.size, decodings[_i].size);
    ck_assert_uint_eq(decoded.flow, decodings[_i].flow);
    ck_assert_uint_eq(decoded.target, decodings[_i].target);
    g_free(decoded.text);
    hc_decoder_free(decoder);
}

static const struct hc_compile *compile_to(struct hc_profile *profile, const char *bytes,
                                           guint64 begin_ns)
{
    g_autoptr(GBytes) code = bytes ? g_bytes_new(bytes, sizeof LOOP - 1) : NULL;
    struct hc_object like = {.kind = HC_OBJECT_JIT,
                             .name = "work",
                             .start = CODE_START,
                             .end = CODE_START + sizeof LOOP - 1,
                             .origin = known_object(profile, "work")};

    return known_compile(
        profile, &(struct hc_compile){.object = like.origin,
                                      .begin_ns = begin_ns,
                                      .done = true,
                                      .start = like.start,
                                      .end = like.end,
                                      .code = code,
                                      .jit_object = hc_catalog_object(profile->catalog, &like)});
}

static void sample_at(struct hc_profile *profile, const struct hc_compile *compile, guint64 address,
                      guint64 count, guint64 time_ns)
{
    GArray *samples = profile->sum.samples;

    known_row(profile, known_call(profile, NULL, compile->jit_object, 0), known_weight(count));
    g_array_index(samples, struct hc_sample, samples->len - 1).address = address;
    g_array_index(samples, struct hc_sample, samples->len - 1).time_ns = time_ns;
}

static struct hc_profile *profile_of_loop(void)
{
    struct hc_profile *profile = known_empty_profile();
    const struct hc_compile *compile = compile_to(profile, LOOP, 0);

    sample_at(profile, compile, CODE_START, 50, 100 * MS);
    sample_at(profile, compile, CODE_START + JUMP_OFFSET, 150, 300 * MS);
    return profile;
}

static json_t *listing_in(json_t *report, size_t index)
{
    return json_array_get(json_object_get(report, "disassemblies"), index);
}

static json_t *hottest_in(json_t *listing)
{
    json_t *all = json_object_get(listing, "instructions");
    json_t *hottest = json_array_get(all, 0);

    for (size_t i = 0; i < json_array_size(all); i++)
        if (number_at(json_array_get(all, i), "self") > number_at(hottest, "self"))
            hottest = json_array_get(all, i);
    return hottest;
}

static const char *text_at(json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key)) ?: "";
}

static void assert_refused(const char *arguments, const char *words)
{
    struct outcome refusal = shell(ASM "%s", arguments);

    ck_assert_int_eq(refusal.status, 1);
    ck_assert_str_eq(refusal.out, "");
    assert_contains(refusal.err, words);
}

START_TEST(a_compile_is_listed_with_shares_and_jumps)
{
    known_write_log(profile_of_loop());
    assert_contains(known_view("annotate --asm work"), LISTING);
    assert_lacks(known_view("annotate --asm --context 0 work"), " ret");

    json_t *early = listing_in(shell_json(ASM "--json --to 200ms work log"), 0);
    ck_assert_str_eq(text_at(hottest_in(early), "address"), "0x7000");
    ck_assert_double_eq(number_at(early, "samples"), 50);

    json_t *merged = listing_in(shell_json("cp log again && " ASM "--json work log again"), 0);
    ck_assert_double_eq(number_at(hottest_in(merged), "samples"), 300);
}

START_TEST(code_that_takes_anothers_place_is_told_apart_by_time)
{
    struct hc_profile *profile = profile_of_loop();
    const struct hc_compile *first = profile->catalog->compiles->pdata[0];

    known_freed(profile, first, 500 * MS);
    sample_at(profile, compile_to(profile, FLAT, 400 * MS), CODE_START, 20, 600 * MS);
    sample_at(profile, first, CODE_START, 7, 450 * MS); /* both were alive */
    known_write_log(profile);

    json_t *report = shell_json(ASM "--json work log");
    ck_assert_double_eq(number_at(listing_in(report, 0), "samples"), 200);
    ck_assert_double_eq(number_at(listing_in(report, 1), "samples"), 20);
    ck_assert_str_eq(text_at(hottest_in(listing_in(report, 1)), "text"), "nop");
    ck_assert_double_eq(number_at(json_object_get(report, "unlisted"), "samples"), 7);
}

START_TEST(what_the_log_lacks_is_named)
{
    struct hc_profile *profile = known_empty_profile();

    sample_at(profile, compile_to(profile, _i ? NULL : LOOP, 0), _i ? CODE_START : 0, 50, MS);
    known_write_log(profile);
    assert_refused("work log", _i ? "does not hold its machine code" : "no instruction addresses");
}

static void must(struct outcome outcome)
{
    ck_assert_msg(outcome.status == 0, "%.2000s", outcome.err);
}

static const char *const builds[] = {"", "-no-pie -Wl,--build-id=none"};

START_TEST(a_program_is_listed_as_objdump_has_it_until_it_changes)
{
    must(shell("gcc -O2 -g %s -o program " PROGRAM " && " RECORD "./program", builds[_i]));

    json_t *listing = listing_in(shell_json(ASM "--json --context 999 divide log"), 0);
    const char *path = text_at(listing, "path"); /* under an emulator, "program" is a script */
    json_t *all = json_object_get(listing, "instructions");
    g_autoptr(GString) addresses = g_string_new(NULL);
    double samples = 0;
    for (size_t i = 0; i < json_array_size(all); i++) {
        g_string_append_printf(addresses, "%s\n", text_at(json_array_get(all, i), "address"));
        samples += number_at(json_array_get(all, i), "samples");
    }
    ck_assert_str_eq(addresses->str, shell("objdump --disassemble=divide --no-show-raw-insn %s "
                                           "| sed -n 's/^ *\\([0-9a-f]*\\):\\t.*/0x\\1/p'",
                                           path)
                                         .out);
    ck_assert_double_eq(samples, function_value(shell_json("\"$HOTCHARGE\" report --json log"),
                                                "divide", "samples"));
    assert_contains(text_at(hottest_in(listing), "source"), "/* hot */");

    assert_contains(known_view("annotate --asm --context 999 divide"), " <clock@plt>\n");

    must(shell("mv %s moved", path));
    assert_refused("divide log", "cannot read");
    must(shell("gcc -O1 -g %s -o program " PROGRAM " && touch -r moved %s", builds[_i], path));
    assert_refused("divide log", "has changed since the run");
    assert_contains(known_view("annotate --asm --binary moved divide"), "/* hot */");

    /* The second build's samples must not land on the first one's instructions. */
    must(shell("mv log first && " RECORD "./program"));
    json_t *merged = shell_json(ASM "--json --binary moved divide first log");
    ck_assert_double_eq(number_at(listing_in(merged, 0), "samples"), samples);
    ck_assert_double_gt(number_at(json_object_get(merged, "unlisted"), "samples"), 0);
}

START_TEST(inlined_and_stripped_code_is_listed)
{
    must(shell(
        "gcc -O2 -g -o program \"$SOURCE_DIR\"/tests/views/report/programs/inlined.c && " RECORD
        "./program"));

    json_t *listing = listing_in(shell_json(ASM "--json leaf log"), 0);
    ck_assert_str_eq(text_at(listing, "name"), "outer");
    ck_assert_str_eq(text_at(json_object_get(hottest_in(listing), "inlined"), "name"), "leaf");

    must(shell("gcc -O2 -s -o program " PROGRAM " && " RECORD "./program"));
    json_t *report = shell_json("\"$HOTCHARGE\" report --json log");
    json_t *top = json_array_get(json_object_get(report, "functions"), 0);
    assert_contains(text_at(top, "name"), "+0x");
    listing = listing_in(shell_json(ASM "--json %s log", text_at(top, "name")), 0);
    ck_assert_double_eq(number_at(listing, "samples"), number_at(top, "samples"));
    g_autofree char *text = json_dumps(listing, 0);
    assert_contains(text, "div");
}

START_TEST(pprof_shows_the_same_hot_instruction)
{
    skip_unless_installed("go");
    must(shell("gcc -O2 -g -o program " PROGRAM " && " RECORD "./program && "
               "\"$HOTCHARGE\" export -o cpu.pb.gz log"));

    json_t *hottest = hottest_in(listing_in(shell_json(ASM "--json divide log"), 0));
    g_autofree char *row = g_strdup_printf("^ +%.0f +\\d+ +%s: ", number_at(hottest, "samples"),
                                           text_at(hottest, "address") + strlen("0x"));
    const char *shown = shell("go tool pprof -sample_index samples -disasm divide cpu.pb.gz").out;
    ck_assert_msg(g_regex_match_simple(row, shown, G_REGEX_MULTILINE, 0), "%s: %.2000s", row,
                  shown);
}

TEST_CASE("assembly")
{
    tcase_add_loop_test(tests, branches_of_both_processors_are_decoded, 0, G_N_ELEMENTS(decodings));
    tcase_add_test(tests, a_compile_is_listed_with_shares_and_jumps);
    tcase_add_test(tests, code_that_takes_anothers_place_is_told_apart_by_time);
    tcase_add_loop_test(tests, what_the_log_lacks_is_named, 0, 2);
    tcase_add_loop_test(tests, a_program_is_listed_as_objdump_has_it_until_it_changes, 0,
                        G_N_ELEMENTS(builds));
    tcase_add_test(tests, inlined_and_stripped_code_is_listed);
    tcase_add_test(tests, pprof_shows_the_same_hot_instruction);
}
