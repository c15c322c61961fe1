/* report.c - the text report of known profiles, in a file and on a terminal. */
#include "views/report/report.h"
#include "support/known.h"
#include "support/support.h"
#include "views/display/text.h"

#include <pty.h>
#include <stdlib.h>

static const char LONG_NAME[] =
    "void std::__introsort_loop<__gnu_cxx::__normal_iterator<int*, std::vector<int, "
    "std::allocator<int> > >, long>(int*, int*, long)";

static char printed[4096];

static const char *report_of(const struct hc_profile *profile, size_t rows)
{
    FILE *stream = fmemopen(printed, sizeof printed, "w");

    hc_report_print(profile, rows, stream);
    fclose(stream);
    return printed;
}

static const char *report_on_terminal(const struct hc_profile *profile, int columns)
{
    struct termios raw = {0};
    int screen = -1;
    int terminal = -1;

    cfmakeraw(&raw);
    ck_assert_int_eq(openpty(&screen, &terminal, NULL, &raw, &(struct winsize){.ws_col = columns}),
                     0);
    FILE *stream = fdopen(terminal, "w");
    hc_report_print(profile, 10, stream);
    fclose(stream);

    stream = fdopen(screen, "r");
    printed[fread(printed, 1, sizeof printed - 1, stream)] = '\0';
    fclose(stream);
    return printed;
}

START_TEST(a_sound_run_is_a_headline_and_a_table)
{
    ck_assert_str_eq(
        report_of(known_profile(), 10),
        "hotcharge: demo, 2.00 s CPU (100% user) in 2.00 s, 500 samples at 250 Hz, 0 lost\n"
        "    self   total    heat   fired  function  module\n"
        "   60.0%   60.0%   50.0%  0.31 s  parse     libdemo.so\n"
        "   30.0%   50.0%    0.0%          walk      libdemo.so\n"
        "   10.0%  100.0%    0.0%          main      libdemo.so\n");
}

START_TEST(rows_left_out_are_summed)
{
    const char *report = report_of(known_profile(), 1);

    assert_lacks(report, "walk");
    assert_contains(report, "and 40.0% in 2 more functions\n");
}

START_TEST(a_file_gets_whole_harmless_names_aligned_by_width)
{
    struct hc_profile *profile = known_profile();

    profile->sum.command = "\033]0;title\a";
    hc_notes_add(&profile->sum.notes, "new_key", "\033[2J", 1);
    known_samples(profile, "main|\u8a08\u7b97", 10, HC_STACK_WHOLE);
    known_samples(profile, "main|\033[m", 10, HC_STACK_WHOLE);
    known_samples(profile, LONG_NAME, 10, HC_STACK_WHOLE);

    const char *report = report_of(profile, 10);
    assert_lacks(report, "\033");
    assert_contains(report, LONG_NAME);
    assert_contains(report, "  \u8a08\u7b97      libdemo.so\n");
    assert_contains(report, "note: new_key: \\x1b[2J\n");
}

static const int terminal_widths[] = {20, 40, 60, 80, 120};

START_TEST(every_line_fits_the_terminal)
{
    struct hc_profile *profile = known_profile();

    setenv("NO_COLOR", "1", 1);
    known_samples(profile, LONG_NAME, 100, HC_STACK_BROKEN);

    const char *report = report_on_terminal(profile, terminal_widths[_i]);
    assert_contains(report, "50.0%");
    assert_contains(report, "parse");
    assert_lacks(report, "\033");
    g_auto(GStrv) lines = g_strsplit(report, "\n", -1);
    for (char **line = lines; *line; line++)
        ck_assert_msg(hc_text_width(*line) <= terminal_widths[_i], "too wide: %s", *line);
}

START_TEST(a_terminal_gets_colour_unless_it_is_dumb)
{
    unsetenv("NO_COLOR");
    setenv("TERM", "xterm", 1);
    assert_contains(report_on_terminal(known_profile(), 80), "\033[31m 60.0%\033[m");
    setenv("TERM", "dumb", 1);
    assert_lacks(report_on_terminal(known_profile(), 80), "\033");
}

START_TEST(too_few_samples_are_not_trusted)
{
    struct hc_profile *profile = known_empty_profile();

    assert_contains(report_of(profile, 10), "too few samples to say anything");
    assert_lacks(printed, "nan");
    known_samples(profile, "main", 25, HC_STACK_WHOLE);
    assert_contains(report_of(profile, 10), "too few samples to trust: a figure may be off by 20");
}

START_TEST(losses_and_cut_stacks_are_given_by_cause)
{
    struct hc_profile *profile = known_profile();

    hc_notes_add(&profile->sum.losses, "ring full", NULL, 12);
    known_samples(profile, "walk|walk", 60, HC_STACK_TOO_DEEP);
    known_samples(profile, "parse", 40, HC_STACK_BROKEN);

    const char *report = report_of(profile, 10);
    assert_contains(report, ", 12 lost\n");
    assert_contains(report, "12 samples were lost: ring full");
    assert_contains(report, "60 of 600 stacks were cut at the limit of 1024 frames");
    assert_contains(report, "40 of 600 stacks were cut by missing or wrong unwind data");
}

START_TEST(an_idle_run_and_a_run_in_the_kernel_say_so)
{
    struct hc_profile *profile = known_profile();

    profile->sum.wall_ns *= 10;
    profile->sum.user_ns /= 4;
    profile->sum.system_ns = 3 * profile->sum.user_ns;
    assert_contains(report_of(profile, 10),
                    "on a CPU for only 10% of its time: it was idle, or other programs");
    assert_contains(printed, "mostly in the kernel (75%");
}

START_TEST(the_rate_is_the_one_reached)
{
    struct hc_profile *profile = known_profile();

    hc_window_set(&profile->sum, 0, HC_HZ, 5000);
    hc_notes_add(&profile->sum.notes, HC_KEY_PERF_DENIED, "Permission denied", 1);
    assert_contains(report_of(profile, 10), "500 samples at 250 Hz");
    assert_contains(printed, "250 Hz, not the 5000 Hz asked for");
    assert_contains(printed, "limits the rate: Permission denied");
}

START_TEST(unseen_time_has_a_row_and_a_likely_cause)
{
    struct hc_profile *profile = known_profile();

    profile->sum.system_ns = profile->sum.user_ns;
    assert_contains(report_of(profile, 10), "\n   30.0%   30.0%   50.0%  0.31 s  parse");
    assert_contains(printed, "\n   50.0%                          (unseen)\n");
    assert_contains(printed, "2.00 s of CPU time is unseen");
    assert_contains(printed, "likely cause is processes starting and exiting");
    hc_notes_add(&profile->sum.notes, HC_KEY_STOPPED, "", 1);
    assert_contains(report_of(profile, 10), "likely cause is the time when sampling was off");
    hc_notes_add(&profile->sum.notes, HC_KEY_PERF_CLOCK, "", 1);
    assert_contains(report_of(profile, 10), "likely cause is system time");
}

TEST_CASE("report")
{
    tcase_add_test(tests, a_sound_run_is_a_headline_and_a_table);
    tcase_add_test(tests, rows_left_out_are_summed);
    tcase_add_test(tests, a_file_gets_whole_harmless_names_aligned_by_width);
    tcase_add_loop_test(tests, every_line_fits_the_terminal, 0, G_N_ELEMENTS(terminal_widths));
    tcase_add_test(tests, a_terminal_gets_colour_unless_it_is_dumb);
    tcase_add_test(tests, too_few_samples_are_not_trusted);
    tcase_add_test(tests, losses_and_cut_stacks_are_given_by_cause);
    tcase_add_test(tests, an_idle_run_and_a_run_in_the_kernel_say_so);
    tcase_add_test(tests, the_rate_is_the_one_reached);
    tcase_add_test(tests, unseen_time_has_a_row_and_a_likely_cause);
}
