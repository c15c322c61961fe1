/* chains.c - a stack has just the right frames, at whichever instruction it is sampled. */
#include "support/unharmed.h"

#define ANY "([^;]+;)"
#define FROM_START "^_start;" ANY "+main;(run_case;)?"
#define THROUGH_SIGNAL FROM_START ANY "?wait_for_signal;interrupted_leaf;" ANY "on_signal;"
#define CHAIN "repeat(;growing(;wide(;saver(;leaf)?)?)?)? [0-9]+$"

static const struct {
    const char *name;
    const char *stack;
} places[] = {
    {"plain", FROM_START CHAIN},
    {"in_handler", THROUGH_SIGNAL CHAIN},
    {"in_thread", "^" ANY "{2,}thread_main;" CHAIN},
    {"in_coroutine", "^" CHAIN},
#if defined(__aarch64__)
    {"in_old_handler", THROUGH_SIGNAL CHAIN},
#endif
};

static const char *const builds[] = {
    "-O2 -fomit-frame-pointer",
#if defined(__x86_64__)
    "-O2 -g -fomit-frame-pointer -fno-asynchronous-unwind-tables",
    "-O0 -fno-asynchronous-unwind-tables",
#else
    "-O0",
    "-O2 -mbranch-protection=standard",
    "-O2 -mbranch-protection=pac-ret+leaf -fomit-frame-pointer",
    "-O2 -mbranch-protection=pac-ret+b-key -march=armv8.3-a",
#endif
};

static void assert_stacks_match(const char *place, const char *pattern)
{
    g_autofree char *command = g_strconcat("./chain ", place, NULL);
    double right = 0;

    /* qemu-user otherwise delivers signals only at the targets of jumps. */
    json_t *report = profile_unharmed("HOTCHARGE_HZ=5000 QEMU_SINGLESTEP=1", command);
    const char *folded = shell("\"$HOTCHARGE\" export --format folded unharmed.jitlog").out;
    g_auto(GStrv) lines = g_strsplit(folded, "\n", 0);

    for (char **line = lines; *line && **line; line++) {
        if (g_regex_match_simple("(^|;)(growing|wide|saver|leaf|repeat) ", *line, 0, 0)) {
            ck_assert_msg(g_regex_match_simple(pattern, *line, 0, 0), "%s: %s", place, *line);
            right++;
        }
    }
    ck_assert_msg(right >= 2, "%s: %s", place, folded);
    ck_assert_double_le(number_at(json_object_get(report, "stacks"), "cut"), 1);
}

START_TEST(every_stack_is_exactly_right)
{
    struct outcome built = shell("cc %s -D_GNU_SOURCE -I\"$SOURCE_DIR\"/tests -o chain "
                                 "\"$SOURCE_DIR\"/tests/stacks/targets/chain.c",
                                 builds[_i]);

    ck_assert_msg(built.status == 0, "%s", built.err);
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        assert_stacks_match(places[i].name, places[i].stack);
}
END_TEST

TEST_CASE("chains")
{
    tcase_add_loop_test(tests, every_stack_is_exactly_right, 0, G_N_ELEMENTS(builds));
}
