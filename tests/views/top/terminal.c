/* terminal.c - top in a real terminal: a tmux server of the test's own. */
#include "support/support.h"
#include "views/top/logs.h"

#include <signal.h>

#define TMUX "LC_ALL=C.UTF-8 tmux -f /dev/null -S tmux.socket "
#define TOP "\"$HOTCHARGE\" top "

enum { PATIENCE_US = 20000000, LOOK_US = 30000 };

static void send_keys(const char *keys)
{
    ck_assert_int_eq(shell(TMUX "send-keys %s", keys).status, 0);
}

/* Returns the first screen that matches. */
static const char *await(const char *pattern)
{
    gint64 deadline = g_get_monotonic_time() + PATIENCE_US;

    for (;; g_usleep(LOOK_US)) {
        const char *screen = shell(TMUX "capture-pane -p").out;

        if (g_regex_match_simple(pattern, screen, G_REGEX_MULTILINE, 0))
            return screen;
        ck_assert_msg(g_get_monotonic_time() < deadline, "no /%s/ in:\n%.3000s", pattern, screen);
    }
}

/* Types `command` at a shell, which goes by itself if the test fails. */
static void start(const char *command)
{
    g_autofree char *quoted = g_shell_quote(command);

    write_phases("log", "early", "late");
    ck_assert_int_eq(shell(TMUX "new-session -d -x 100 -y 24 env PS1=prompt: HISTFILE= "
                                "timeout --foreground -s HUP 50 bash --norc --noediting")
                         .status,
                     0);
    await("^prompt:");
    send_keys("'ulimit -c 0; stty -g >modes' Enter");
    shell(TMUX "send-keys %s Enter", quoted);
}

static void finish(void)
{
    shell(TMUX "kill-server");
}

static void assert_restored(int status)
{
    g_autofree char *verdict = g_strdup_printf("status=%d same", status);

    await("prompt:$");
    send_keys("'echo status=$? $(stty -g | cmp - modes && echo same)' Enter");
    await(verdict);
    ck_assert_str_eq(
        shell(TMUX "display -p '#{alternate_on} #{cursor_flag} #{keypad_cursor_flag}'").out,
        "0 1 0\n");
}

START_TEST(keys_sort_filter_and_show_callers_with_the_log_on_stdin)
{
    start("cat log | " TOP "-");
    await("^> +76.2% ▲ .* late .*\n +23.8% ▲ .* early .*\n── watermark 9% ─");
    send_keys("c");
    await("callers of late ─+\n +80.0% +0.80 s +left\n +20.0% .* right");
    send_keys("Down");
    await("callers of early ─+\n +100.0% +2.00 s +main");
    send_keys("c s s");
    await("sorted by total\n\n.*\n>.* main ");
    send_keys("/ r i x BSpace Enter");
    await("filter 'ri'\n\n.*\n>.* right .*\n\n");
    send_keys("Escape");
    await("sorted by total\n");
    send_keys("]");
    await("cannot be read again");
    send_keys("'?'");
    await("^Keys");
    send_keys("x q");
    assert_restored(0);
    finish();
}

START_TEST(tuning_changes_the_view_of_a_log)
{
    start(TOP "log");
    await("ended at 3.0 s");
    send_keys("+ + -");
    await("^watermark 10%, half-life 0.5 s");
    send_keys("w 50% Enter");
    await("late .*\n── watermark 50% ─+\n +23.8% +[^▲].* early");
    send_keys("]"); /* three half-lives: (1 - 1/2) / (1 - 1/8) */
    await("half-life 1 s(.*\n)+> +57.1% .* late");
    send_keys("h 0 Enter");
    await("no decay(.*\n)+> +66.7% .* early");
    send_keys("w 7 Enter");
    await("watermark must be a number above 0 and at most 1");
    write_phases("log", "another_run", "late");
    await("^> +66.7% .* another_run");
    finish();
}

START_TEST(tuning_changes_a_process)
{
    shell("\"$HOTCHARGE\" run -- " SPINNER);
    start(TOP "$(cat ready)");
    await("running at");
    send_keys("+ ]");
    await("^watermark 10%, half-life 1 s");
    ck_assert_str_eq(shell("\"$HOTCHARGE\" ctl $(cat ready) watermark halflife").out,
                     "watermark=0.1\nhalflife=1\n");
    shell("touch stop");
    await("ended at");
    finish();
}

START_TEST(the_layout_follows_the_size)
{
    start(TOP "log");
    await("libdemo.so");
    shell(TMUX "resize-window -x 40 -y 8");
    assert_lacks(await("^> +76.2% .* late\n(.*\n){3} q quit"), "libdemo");
    shell(TMUX "resize-window -x 1 -y 1");
    send_keys("c End");
    shell(TMUX "resize-window -x 140 -y 40");
    await("^── triggers: 2 ─{125}\n");
    finish();
}

static const char *const colour_settings[] = {"NO_COLOR= " TOP "log", "NO_COLOR=1 " TOP "log"};

START_TEST(colour_can_be_turned_off)
{
    start(colour_settings[_i]);
    await("early");
    ck_assert_int_eq(g_regex_match_simple("\033\\[[0-9;]*\\b[349][0-8][;m]",
                                          shell(TMUX "capture-pane -pe").out, 0, 0),
                     _i == 0);
    finish();
}

static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGABRT};

START_TEST(a_signal_restores_the_terminal)
{
    /* bash itself repairs the modes after a death by signal, so they are read before it can. */
    start("sh -c 'sh -c \"echo \\$\\$ >pid; exec \\\"\\$HOTCHARGE\\\" top log\"; "
          "status=$?; stty -g >after; exit $status'");
    await("early");
    shell("kill -%d $(cat pid)", signals[_i]);
    assert_restored(128 + signals[_i]);
    ck_assert_int_eq(shell("cmp modes after").status, 0);
    finish();
}

START_TEST(suspending_and_failing_restore_the_terminal)
{
    shell("mkfifo fifo");
    start(TOP "fifo");
    await("waiting");
    send_keys("C-z");
    assert_restored(128 + SIGTSTP);
    send_keys("fg Enter");
    await("waiting");
    shell("echo text >fifo");
    await("not a jitlog");
    assert_restored(1);
    finish();
}

START_TEST(hostile_names_stay_text)
{
    write_phases("hostile", "\033]2;owned\a\033[31m", "日本\n%s\xff");
    start(TOP "--show-callers hostile");
    assert_contains(await("callers of 日本\\\\x0a%s"), "\\x1b]2;owned\\x07\\x1b[31m");
    assert_lacks(shell(TMUX "display -p '#{pane_title}'").out, "owned");
    send_keys("q");
    await("prompt:$");
    send_keys("'LC_ALL=C " TOP "hostile' Enter");
    await("^> +76.2% \\^ .* \\?\\?\\\\x0a%s\\?");
    finish();
}

START_TEST(a_dumb_terminal_gets_plain_frames)
{
    start("TERM=dumb " TOP "log");
    await("ended at 3.0 s");
    assert_restored(0);
    finish();
}

TEST_CASE("terminal")
{
    tcase_add_test(tests, keys_sort_filter_and_show_callers_with_the_log_on_stdin);
    tcase_add_test(tests, tuning_changes_the_view_of_a_log);
    tcase_add_test(tests, tuning_changes_a_process);
    tcase_add_test(tests, the_layout_follows_the_size);
    tcase_add_loop_test(tests, colour_can_be_turned_off, 0, G_N_ELEMENTS(colour_settings));
    tcase_add_loop_test(tests, a_signal_restores_the_terminal, 0, G_N_ELEMENTS(signals));
    tcase_add_test(tests, suspending_and_failing_restore_the_terminal);
    tcase_add_test(tests, hostile_names_stay_text);
    tcase_add_test(tests, a_dumb_terminal_gets_plain_frames);
}
