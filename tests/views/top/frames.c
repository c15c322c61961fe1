/* frames.c - top's plain frames, on known logs. */
#include "support/known.h"
#include "support/support.h"
#include "views/top/logs.h"

#define TOP "LC_ALL=C timeout 30 \"$HOTCHARGE\" top "
#define LAST_FRAME TOP "--interval 1e9 "

#define assert_matches(text, pattern)                                                              \
    ck_assert_msg(g_regex_match_simple(pattern, text, G_REGEX_MULTILINE, 0),                       \
                  "no /%s/ in: %.2000s", pattern, text)

static const char *const ways_in[] = {
    LAST_FRAME "log",
    LAST_FRAME "- <log",
    "cat log | " LAST_FRAME "-",
    "gzip log; head -c 99 /dev/zero >>log.gz; " LAST_FRAME "log.gz",
    "(head -c 999 log | gzip; tail -c +1000 log | gzip) | " LAST_FRAME "-",
    "mkfifo fifo; (sleep 0.2; cat log >fifo) & " LAST_FRAME "fifo",
    "head -c 999 log >growing; (sleep 0.3; tail -c +1000 log >>growing) & " LAST_FRAME "growing",
};

/* Of six half-lives, the last two hold (1 - 1/4) / (1 - 1/64) of the charge. */
START_TEST(heat_decays_whatever_way_the_log_comes)
{
    write_phases("log", "early", "late");
    struct outcome outcome = shell("%s", ways_in[_i]);

    ck_assert_int_eq(outcome.status, 0);
    assert_contains(outcome.out, "hotcharge: demo, ended at 3.0 s, 750 samples, 0 lost\n");
    assert_matches(outcome.out, "^ +76.2% \\^ .* 33.3% +33.3% +2.10 s +late +libdemo.so\n"
                                " +23.8% \\^ .* 66.7% +66.7% +0.10 s +early .*\n-- watermark 9% -");
    assert_matches(outcome.out, "triggers: 2 -+\n +2.10 s +at +25.0% +late\n +0.10 s .* early\n");
    assert_lacks(outcome.out, "\033");
}

START_TEST(history_shows_one_function_rise_and_the_other_fall)
{
    write_phases("log", "early", "late");
    const char *out = shell(LAST_FRAME "log").out;

    assert_matches(out, " {12}[_.:-]+[=+*]+ +33.3%.* late");
    assert_matches(out, " #{6,}[*+=:-]+\\. +66.7%.* early");
}

START_TEST(flags_choose_what_is_shown)
{
    write_phases("log", "early", "late");
    assert_matches(shell(LAST_FRAME "--halflife 0 log").out, "^ +66.7% \\^ .* early");
    assert_matches(shell(LAST_FRAME "--watermark 0.5 log").out,
                   "late.*\n-- watermark 50%.*\n.*early");
    assert_matches(shell(LAST_FRAME "--sort ' Total' --top 1 log").out,
                   "module\n.* main .*\n-- trig");
    assert_matches(shell(LAST_FRAME "--filter RIGH log").out, "%.*\n.* right .*\n-- trig");
    assert_matches(shell(LAST_FRAME "--show-callers log").out,
                   "callers of late -+\n +80.0% +0.80 s +left\n +20.0% +0.20 s +right\n--");
}

START_TEST(frames_come_by_the_time_of_the_run_and_can_be_bounded)
{
    write_phases("log", "early", "late");
    ck_assert_str_eq(shell(TOP "log | grep -o '[a-z]* at [0-9.]* s'").out,
                     "running at 1.0 s\nrunning at 2.0 s\nended at 3.0 s\n");
    ck_assert_str_eq(shell(TOP "-n 2 --interval 400ms log | grep -o 'at [0-9.]* s'").out,
                     "at 0.4 s\nat 0.8 s\n");
}

START_TEST(a_long_replay_is_thinned_unless_an_interval_is_given)
{
    struct known_log log = open_log_for_top("log");

    for (int second = 0; second < 1000; second++) {
        known_samples(log.profile, "hot", 250, HC_STACK_WHOLE);
        known_log_flush(&log);
    }
    known_log_end(&log);
    assert_matches(shell(TOP "log | grep -c ^hotcharge").out, "^1[01][0-9]$");
    ck_assert_str_eq(shell(TOP "--interval 1 log | grep -c ^hotcharge").out, "1000\n");
}

static const char *const halflives[] = {"0.5", "0.001", "4", "0"};

/* Flushes are charged when a frame is drawn, and not at all if they have decayed by then. */
START_TEST(the_last_frame_does_not_depend_on_the_earlier_ones)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct known_log log = open_log_for_top("log");
    const char *stacks[] = {"main|a", "main|b", "main|a|c", "main|d"};

    hc_window_set(&log.profile->sum, 0, HC_PARENT2, 1);
    for (int flush = 0; flush < 1000; flush++) {
        known_samples(log.profile, stacks[g_rand_int_range(random, 0, 4)],
                      g_rand_int_range(random, 1, 120), HC_STACK_WHOLE);
        known_log_flush(&log);
    }
    known_log_end(&log);

    const char *alone = shell(LAST_FRAME "--halflife %s log", halflives[_i]).out;
    assert_contains(alone, ", ended at ");
    ck_assert_str_eq(
        shell(TOP "--interval 1 --halflife %s log | sed -n '/, ended at /,$p'", halflives[_i]).out,
        alone);
}

START_TEST(the_order_of_rows_in_a_flush_does_not_matter)
{
    struct known_log log = open_log_for_top("log");

    known_samples(log.profile, "first", 1000, HC_STACK_WHOLE);
    known_samples(log.profile, "second", 1000, HC_STACK_WHOLE);
    known_log_end(&log);
    assert_matches(shell(LAST_FRAME "log").out, "^ +50.0% .* first .*\n +50.0% .* second");
}

START_TEST(a_snapshot_corrects_the_heat)
{
    struct known_log log = open_log_for_top("log");

    known_samples(log.profile, "before_reset", 1000, HC_STACK_WHOLE);
    known_samples(log.profile, "after_reset", 10, HC_STACK_WHOLE);
    known_charge(log.profile, known_object(log.profile, "after_reset"), 36, 0.9);
    known_log_end(&log);
    assert_matches(shell(LAST_FRAME "log").out, "^ +90.0% .* after_reset .*\n +10.0% .* before");
}

START_TEST(the_deepest_stack_is_charged)
{
    struct known_log log = open_log_for_top("log");
    g_autoptr(GString) stack = g_string_new("deep");

    for (int i = 1; i < 16384; i++)
        g_string_append(stack, "|deep");
    hc_window_set(&log.profile->sum, 0, HC_PARENT2, 2);
    known_samples(log.profile, stack->str, 10, HC_STACK_WHOLE);
    known_log_end(&log);
    assert_matches(shell(LAST_FRAME "--show-callers log").out, "^ +100.0% \\^ .* deep");
}

START_TEST(hostile_names_stay_text)
{
    write_phases("log", "\033]0;x\a%n\xff", "two\nlines");
    const char *out = shell(LAST_FRAME "--show-callers log").out;

    assert_contains(out, "\\x1b]0;x\\x07%n");
    assert_contains(out, "callers of two\\x0alines");
    ck_assert(!strpbrk(out, "\033\a\xff"));
}

START_TEST(bad_input_is_named)
{
    write_phases("log", "early", "late");
    assert_contains(shell("head -c -99 log >cut; touch -d -1min cut; " TOP "cut").out,
                    "cut stops at byte offset");
    assert_contains(shell(TOP "- </dev/null").err, "standard input: the log is empty");
    assert_contains(shell("echo text | " TOP "-").err, "not a jitlog");
    assert_contains(shell("printf '\\037text' | " TOP "-").err, "damaged gzip");
    assert_contains(shell("(gzip <log; cat log) >mixed; " TOP "mixed").err, "damaged gzip");
    assert_contains(shell(TOP "\"$SOURCE_DIR\"/tests/model/jitlog/pypy/calls.jitlog.gz").err,
                    "traces");
    ck_assert_int_eq(shell(TOP "missing").status, 1);
    ck_assert_int_eq(shell(TOP "-n 0 log").status, 2);
    ck_assert_int_eq(shell(TOP "--sort colour log").status, 2);
    ck_assert_int_eq(shell(TOP "log >/dev/full").status, 1);
    assert_contains(shell(TOP "log >/dev/full").err, "No space left");
}

static void add_steady_flush(struct known_log *log, int flush G_GNUC_UNUSED)
{
    struct hc_trigger trigger = {.object = known_object(log->profile, "hot")};

    known_samples(log->profile, "hot", 50, HC_STACK_WHOLE);
    for (int i = 0; i < 4; i++)
        g_array_append_vals(log->profile->sum.triggers, &trigger, 1);
    known_log_flush(log);
}

/* As a collector does once all of it has ended. */
static void forget_everything(struct known_log *log)
{
    struct hc_sweep *sweep = hc_sweep_begin(log->profile->catalog);
    g_autoptr(GByteArray) bytes = g_byte_array_new();

    hc_sweep_keep_text(sweep, log->profile->sum.command);
    hc_log_writer_sweep(log->writer, sweep, bytes);
    hc_sweep_finish(sweep);
    fwrite(bytes->data, 1, bytes->len, log->file);
}

/* 80% in `hot`. The rest is in a function that is new each time, as are the thread and process. */
static void add_churning_flush(struct known_log *log, int flush)
{
    struct hc_catalog *catalog = log->profile->catalog;
    g_autofree char *name = g_strdup_printf("brief_%d", flush);
    g_autofree char *stack = g_strconcat("main|", name, NULL);
    struct hc_trigger trigger = {.object = known_object(log->profile, name),
                                 .process = hc_catalog_add_process(catalog, NULL, flush, name)};

    hc_catalog_add_thread(catalog, trigger.process, flush, name);
    known_samples(log->profile, "main|hot", 40, HC_STACK_WHOLE);
    known_samples(log->profile, stack, 10, HC_STACK_WHOLE);
    g_array_append_val(log->profile->sum.triggers, trigger);
    known_log_flush(log);
    if (flush % 100 == 99)
        forget_everything(log);
}

static void (*const flush_adders[])(struct known_log *log, int flush) = {add_steady_flush,
                                                                         add_churning_flush};

static void write_flushes(void (*add)(struct known_log *log, int flush), int flushes)
{
    struct known_log log = open_log_for_top("log");

    for (int flush = 0; flush < flushes; flush++)
        add(&log, flush);
    known_log_end(&log);
}

static long memory_kb_after(int kind, int flushes)
{
    write_flushes(flush_adders[kind], flushes);

    /* A child's rusage would include the memory of this process, from which it forked. */
    const char *peak = shell("mkfifo fifo; ASAN_OPTIONS=quarantine_size_mb=0 "
                             "\"$HOTCHARGE\" top --interval 1e9 fifo >out & "
                             "exec 3>fifo; head -c -99 log >&3; grep -h RssAnon /proc/$!/status | "
                             "tr -dc 0-9; exec 3>&-; wait; rm fifo")
                           .out;
    return strtol(peak, NULL, 10);
}

START_TEST(memory_is_flat)
{
    long short_kb = memory_kb_after(_i, 10000);

    ck_assert_int_gt(short_kb, 0);
    ck_assert_int_lt(memory_kb_after(_i, 50000), short_kb + 1024);
}

START_TEST(folding_keeps_the_totals_and_the_heat_and_is_noted)
{
    write_flushes(add_churning_flush, 5000);
    const char *out = shell(LAST_FRAME "log").out;

    assert_contains(out, "250000 samples, 0 lost");
    assert_matches(out, "^ +80.0% \\^ .* 80.0% +80.0% +hot .*\n--.*\n +4.8% .* brief_4999 ");
    assert_contains(out, "triggers: 5000 ");
    assert_matches(shell(TOP "--interval 900 -n 1 log").out,
                   "running at 900.0 s.*\n.*\nnote: .*\\[cold functions]");
}

START_TEST(a_rotated_log_is_said_to_be_one)
{
    struct known_log log = open_log_for_top("log");

    hc_log_writer_free(log.writer);
    log.writer = hc_log_writer_new(log.profile->catalog, 7);
    known_samples(log.profile, "hot", 50, HC_STACK_WHOLE);
    known_log_end(&log);
    assert_contains(shell(LAST_FRAME "log").out, "note: this is one rotated log, from 0.0 s");
    write_phases("log", "early", "late");
    assert_lacks(shell(LAST_FRAME "log").out, "rotated");
}

TEST_CASE("frames")
{
    tcase_add_loop_test(tests, heat_decays_whatever_way_the_log_comes, 0, G_N_ELEMENTS(ways_in));
    tcase_add_test(tests, history_shows_one_function_rise_and_the_other_fall);
    tcase_add_test(tests, flags_choose_what_is_shown);
    tcase_add_test(tests, frames_come_by_the_time_of_the_run_and_can_be_bounded);
    tcase_add_test(tests, a_long_replay_is_thinned_unless_an_interval_is_given);
    tcase_add_loop_test(tests, the_last_frame_does_not_depend_on_the_earlier_ones, 0,
                        G_N_ELEMENTS(halflives));
    tcase_add_test(tests, the_order_of_rows_in_a_flush_does_not_matter);
    tcase_add_test(tests, a_snapshot_corrects_the_heat);
    tcase_add_test(tests, the_deepest_stack_is_charged);
    tcase_add_test(tests, hostile_names_stay_text);
    tcase_add_test(tests, bad_input_is_named);
    tcase_add_loop_test(tests, memory_is_flat, 0, G_N_ELEMENTS(flush_adders));
    tcase_add_test(tests, folding_keeps_the_totals_and_the_heat_and_is_noted);
    tcase_add_test(tests, a_rotated_log_is_said_to_be_one);
}
