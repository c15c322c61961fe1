/* logs.c - a log of format 1 gives the same figures, under the same keys. */
#include "model/profile/ops.h"
#include "promises/promises.h"
#include "support/known.h"
#include "views/shared/warnings.h"

#include <math.h>

static char *breach(json_t *promised, json_t *given);

/* Keys may be added. */
static char *breach_in_object(json_t *promised, json_t *given)
{
    const char *key = NULL;
    json_t *value = NULL;

    json_object_foreach(promised, key, value)
    {
        g_autofree char *inner = breach(value, json_object_get(given, key));

        if (inner)
            return g_strdup_printf(".%s%s", key, inner);
    }
    return NULL;
}

/* The promised entries must come in order, but others may come between them. */
static char *breach_in_array(json_t *promised, json_t *given)
{
    size_t found = 0;

    for (size_t i = 0; i < json_array_size(given) && found < json_array_size(promised); i++) {
        g_autofree char *inner = breach(json_array_get(promised, found), json_array_get(given, i));

        found += !inner;
    }
    return found < json_array_size(promised) ? g_strdup_printf("[%zu] has no match", found) : NULL;
}

/* Says where `given` falls short, or returns NULL. The string "*" stands for any value. */
static char *breach(json_t *promised, json_t *given)
{
    if (!given)
        return g_strdup(" is gone");
    if (json_is_object(promised) && json_is_object(given))
        return breach_in_object(promised, given);
    if (json_is_array(promised) && json_is_array(given))
        return breach_in_array(promised, given);
    if (json_is_real(promised) && json_is_real(given) &&
        fabs(json_real_value(promised) - json_real_value(given)) < 1e-7)
        return NULL;
    if (json_equal(promised, given) || g_strcmp0(json_string_value(promised), "*") == 0)
        return NULL;
    return g_strdup(" has changed");
}

static void assert_gives(const char *arguments, json_t *promised)
{
    g_autofree char *where = breach(promised, shell_json("\"$HOTCHARGE\" %s --json", arguments));

    ck_assert_msg(!where, "%s: %s", arguments, where);
}

START_TEST(each_command_gives_the_promised_json)
{
    json_t *outputs = shell_json("cat %s/outputs.json", releases[_i]);
    const char *arguments = NULL;
    json_t *promised = NULL;

    fetch_logs();
    ck_assert_uint_gt(json_object_size(outputs), 0);
    json_object_foreach(outputs, arguments, promised)
    {
        assert_gives(arguments, promised);
    }
}

START_TEST(losses_and_warnings_keep_their_keys_and_kinds)
{
    struct hc_profile *profile = known_empty_profile();

    known_samples(profile, "main", 10, HC_STACK_BROKEN);
    hc_notes_add(&profile->sum.losses, "ring full", NULL, 3);
    profile->sum.system_ns = 1000000000;
    profile->sum.wall_ns = 9000000000;
    known_write_log(profile);
    assert_gives(
        "report log",
        shell_json("echo '{\"losses\": [{\"cause\": \"ring full\", \"samples\": 3}], "
                   "\"warnings\": [{\"kind\": \"few_samples\"}, {\"kind\": \"lost_samples\"}, "
                   "{\"kind\": \"broken_stacks\"}, {\"kind\": \"unseen_time\"}, "
                   "{\"kind\": \"mostly_idle\"}, {\"kind\": \"mostly_kernel\"}]}'"));
}

START_TEST(notes_keep_their_keys)
{
    ck_assert_str_eq(HC_KEY_NOT_PRELOADED, "not_preloaded");
    ck_assert_str_eq(HC_KEY_STOPPED, "stopped");
    ck_assert_str_eq(HC_KEY_THREAD_UNSAMPLED, "thread_unsampled");
    ck_assert_str_eq(HC_KEY_PERF_CLOCK, "perf_clock");
    ck_assert_str_eq(HC_KEY_PERF_DENIED, "perf_denied");
    ck_assert_str_eq(HC_KEY_COMPILES_LOST, "compiles_lost");
    ck_assert_str_eq(HC_KEY_NO_LIBUNWIND, "no_libunwind");
    ck_assert_str_eq(HC_KEY_PERF_MAP, "perf_map");
    ck_assert_str_eq(HC_KEY_STILL_RUNNING, "still_running");
    ck_assert_str_eq(HC_KEY_LOG_CUT, "log_cut");

    /* From 1.1. */
    ck_assert_str_eq(HC_KEY_USER_TIME_ONLY, "user_time_only");
    ck_assert_str_eq(HC_KEY_SHORT_COPY, "short_copy");
    ck_assert_str_eq(HC_KEY_SHORT_THREADS, "short_threads");
    ck_assert_str_eq(HC_KEY_PAUSED, "paused");
    ck_assert_str_eq(HC_KEY_EVENTS_LOST, "events_lost");
    ck_assert_str_eq(HC_KEY_EVENTS_LATE, "events_late");
    ck_assert_str_eq(HC_KEY_PYTHON_UNKNOWN, "python_unknown");
    ck_assert_str_eq(HC_KEY_PYTHON_DROPPED, "python_dropped");
    ck_assert_str_eq(HC_KEY_PYTHON_LATE, "python_late");
    ck_assert_str_eq(HC_KEY_WAITS_DENIED, "waits_denied");
    ck_assert_str_eq(HC_KEY_WAITS_UNWATCHED, "waits_unwatched");
    ck_assert_str_eq(HC_KEY_LOGS_MISSING, "logs_missing");
    ck_assert_str_eq(HC_KEY_NO_WAITS, "no_waits");
}

START_TEST(folded_stacks_keep_their_form)
{
    fetch_logs();
    ck_assert_str_eq(shell("\"$HOTCHARGE\" export --format folded --ignore descend demo").out,
                     "_start;__libc_start_main;__libc_start_call_main;main;parse 100\n"
                     "clone3;start_thread;compress 49\n"
                     "script;größe, <kernel> 101\n");
}

/* No JSON has the settings. The run began with a watermark of 9%. */
START_TEST(the_changed_setting_is_read)
{
    fetch_logs();
    assert_contains(shell("\"$HOTCHARGE\" top demo | grep ^watermark | tail -n 1").out, " 20%");
}

/* A reader skips ops that it does not know, so one that was renamed would be lost in silence. */
START_TEST(every_op_is_still_known)
{
    g_auto(GStrv) ops = g_strsplit(
        "label finish guard_below_watermark call_assembler_n hc_meta hc_object hc_compile hc_code "
        "hc_trigger hc_end hc_tick hc_node hc_process hc_thread hc_samples hc_snapshot hc_charge "
        "hc_module hc_site hc_fingerprint hc_thread_name hc_freed hc_cpu hc_lost hc_note "
        "hc_node_object hc_forget hc_waits hc_process_time",
        " ", 0);

    for (char **op = ops; *op; op++) {
        bool is_known = false;

        for (int i = 0; i < HC_OPS; i++)
            is_known |= g_str_equal(*op, hc_op_names[i]);
        ck_assert_msg(is_known, "%s", *op);
    }
}

TEST_CASE("logs")
{
    tcase_add_loop_test(tests, each_command_gives_the_promised_json, 0, G_N_ELEMENTS(releases));
    tcase_add_test(tests, losses_and_warnings_keep_their_keys_and_kinds);
    tcase_add_test(tests, notes_keep_their_keys);
    tcase_add_test(tests, folded_stacks_keep_their_form);
    tcase_add_test(tests, the_changed_setting_is_read);
    tcase_add_test(tests, every_op_is_still_known);
}
