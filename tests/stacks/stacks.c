/* stacks.c - stacks are whole through every kind of frame, and wrong unwind data does no harm. */
#include "support/unharmed.h"

#define FOLDER "\"$BUILD_DIR\"/tests/stacks/"
#define FAST "HOTCHARGE_HZ=5000"

#if defined(__x86_64__)
#define LOADER "/lib64/ld-linux-x86-64.so.2"
#define GUARDED_JUMPS "-fcf-protection -Wl,-z,ibtplt"
#else
#define LOADER "/lib/ld-linux-aarch64.so.1"
#define GUARDED_JUMPS "-mbranch-protection=standard"
#endif

/* `caller` is the frame that a wrong guess would skip. */
static void assert_whole_under(const char *caller, const char *settings, const char *command)
{
    json_t *report = profile_unharmed(settings, command);
    double samples = number_at(report, "samples");
    double cut = number_at(json_object_get(report, "stacks"), "cut");
    double in_test = function_value(report, "under_test", "total") -
                     function_value(report, "puts", "total"); /* which is slow in an emulator */
    double under = function_value(report, caller, "total") / in_test;

    ck_assert_double_gt(samples, 30);
    ck_assert_msg(cut <= 1 + samples / 100, "%s: %g of %g are cut", command, cut, samples);
    ck_assert_double_gt(in_test / function_value(report, "_start", "total"), 0.6);
    ck_assert_msg(under > 0.93, "%s: %g is under %s", command, under, caller);
}

START_TEST(stacks_are_whole_through_odd_frames)
{
    static const char *const cases[] = {"stubs",          "vdso",      "own_backtrace",
                                        "signals",        "realigned", "large",
                                        "no_unwind_data", "generated", "bare_leaf"};
    g_autofree char *command = g_strconcat(FOLDER "frames ", cases[_i], NULL);

    assert_whole_under(cases[_i], FAST, command);
}
END_TEST

START_TEST(stacks_are_whole_however_a_program_is_started)
{
    static const char *const commands[] = {
        FOLDER "frames signals",
        LOADER " " FOLDER "frames signals",
    };

    assert_whole_under("signals", "", commands[_i]);
}
END_TEST

START_TEST(stacks_are_whole_through_lazy_binding)
{
    /* qemu-user otherwise favours a function's first instruction; see docs/aarch64.md. */
    assert_whole_under("stubs", FAST " LD_BIND_NOT=1 QEMU_SINGLESTEP=1", FOLDER "frames stubs");
}
END_TEST

static const struct {
    const char *linker;
    const char *flags;
} layouts[] = {
    {"ld", "-no-pie -fno-pie"},
    {"ld", GUARDED_JUMPS " -Wl,-z,max-page-size=0x200000"},
    {"ld.gold", "-fuse-ld=gold"},
    {"ld.lld", "-fuse-ld=lld"},
#if defined(__x86_64__) /* elsewhere, the linker never describes its stubs */
    {"ld", "-Wl,--no-ld-generated-unwind-info"},
#endif
};

START_TEST(stacks_are_whole_however_a_program_is_linked)
{
    skip_unless_installed(layouts[_i].linker);
    struct outcome built = shell("cc -O2 -D_GNU_SOURCE -I\"$SOURCE_DIR\"/tests %s -o frames "
                                 "\"$SOURCE_DIR\"/tests/stacks/targets/frames.c",
                                 layouts[_i].flags);

    ck_assert_msg(built.status == 0, "%s", built.err);
    assert_whole_under("stubs", FAST, "./frames stubs");
}
END_TEST

START_TEST(the_host_may_unwind_too)
{
    static const char *const commands[] = {FOLDER "throws", FOLDER "own-libunwind",
                                           FOLDER "own-libunwind-generic"};
    json_t *report = profile_unharmed(_i % 2 ? FAST : "", commands[_i / 2]);
    double under = function_value(report, "under_test", "total") *
                   (1 + number_at(report, "unseen_seconds") / number_at(report, "sampled_seconds"));

    ck_assert_double_gt(under, 0.8);
}
END_TEST

START_TEST(wrong_unwind_data_only_cuts_stacks)
{
    json_t *report = profile_unharmed(_i ? FAST : "", FOLDER "wrong");
    g_auto(GStrv) names = g_strsplit(shell(FOLDER "wrong").out, "\n", 0);

    ck_assert_uint_gt(g_strv_length(names), 10);
    for (char **name = names; **name; name++)
        ck_assert_msg(function_value(report, *name, "samples") > 0, "%s is missing", *name);
    /* Only unwind data that is in use can lead round in a circle. */
    ck_assert_double_gt(number_at(json_object_get(report, "stacks"), "too_deep"), 0);
}
END_TEST

TEST_CASE("stacks")
{
    tcase_add_loop_test(tests, stacks_are_whole_through_odd_frames, 0, 9);
    tcase_add_loop_test(tests, stacks_are_whole_however_a_program_is_started, 0, 2);
    tcase_add_test(tests, stacks_are_whole_through_lazy_binding);
    tcase_add_loop_test(tests, stacks_are_whole_however_a_program_is_linked, 0,
                        G_N_ELEMENTS(layouts));
    tcase_add_loop_test(tests, the_host_may_unwind_too, 0, 6);
    tcase_add_loop_test(tests, wrong_unwind_data_only_cuts_stacks, 0, 2);
}
