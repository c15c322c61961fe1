/* completion.c - what bash offers after "hotcharge". */
#include "support/support.h"

static const char *const offers[][2] = {
    {"rep", "report\n"},
    {"--v", "--version\n"},
    {"''", "--help --version annotate attach ctl diff export help report run serve top traces\n"},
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
    {"ser", "serve\n"},
    {"serve --time ''", "cpu wait wall\n"},
    {"attach --stacks m", "mixed\n"},
    {"run --frames g", "guest\n"},
    {"run --paused sha512su", "sha512sum\n"},
    {"top --sort h", "heat\n"},
    {"traces --stage n", "noopt\n"},
    {"ctl 1 res", "reset resume\n"},
    {"ctl --only 1 pause h", "halflife horizon hz\n"},
    {"ctl 1 frames = g", "guest\n"},
    {"ctl 1 paused = y", "yes\n"},
    {"ctl 1 watermark = N", "\n"},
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

static const char *const places_of_pids[] = {"attach 1", "top 1", "serve --time wall 1", "ctl 1"};

START_TEST(a_process_is_offered_where_a_pid_goes)
{
    ck_assert(g_regex_match_simple("^1\\b", offer_for(places_of_pids[_i]), 0, 0));
}

TEST_CASE("completion")
{
    tcase_add_loop_test(tests, commands_flags_and_files_are_offered_in_their_places, 0,
                        G_N_ELEMENTS(offers));
    tcase_add_loop_test(tests, a_process_is_offered_where_a_pid_goes, 0,
                        G_N_ELEMENTS(places_of_pids));
}
