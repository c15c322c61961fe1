/* completion.c - what bash offers after "hotcharge". */
#include "support/support.h"

static const char *const offers[][2] = {
    {"rep", "report\n"},
    {"--v", "--version\n"},
    {"coll", "\n"},
    {"help exp", "export\n"},
    {"report --jso", "--json\n"},
    {"report ''", "one.jitlog\n"},
    {"report --json on", "one.jitlog\n"},
    {"report --top ''", "\n"},
    {"report --by mod", "module\n"},
    {"export --format = pp", "pprof\n"},
    {"export --outp", "--output\n"},
    {"export -o on", "one.jitlog\n"},
    {"run --hz 100 --wat", "--watermark\n"},
    {"run --jitlog on", "one.jitlog\n"},
    {"run --jitlog = on", "one.jitlog\n"},
    {"run --hz 100 sha512su", "sha512sum\n"},
    {"run --hz = 100 -- sha512su", "sha512sum\n"},
    {"run -- cat on", "one.jitlog\n"},
    {"att", "attach\n"},
    {"attach --dur", "--duration\n"},
    {"ctl on", "\n"},
    {"repot --", "\n"},
};

static const char *offer_for(const char *words)
{
    return shell("touch one.jitlog && bash \"$SOURCE_DIR/tests/install/complete.sh\" %s", words)
        .out;
}

START_TEST(commands_flags_and_files_are_offered_in_their_places)
{
    ck_assert_str_eq(offer_for(offers[_i][0]), offers[_i][1]);
}

START_TEST(a_process_is_offered_where_a_pid_goes)
{
    ck_assert(g_regex_match_simple("^1\\b", offer_for("ctl 1"), 0, 0));
}

TEST_CASE("completion")
{
    tcase_add_loop_test(tests, commands_flags_and_files_are_offered_in_their_places, 0,
                        G_N_ELEMENTS(offers));
    tcase_add_test(tests, a_process_is_offered_where_a_pid_goes);
}
