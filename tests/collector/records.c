/* records.c - plays the library, well and badly, to a real collector over a real channel. */
#include "channel/records.h"
#include "base/futex.h"
#include "collector/system/clock.h"
#include "common/channel_handle.h"
#include "model/profile/load.h"
#include "support/support.h"

#include <math.h>
#include <sys/wait.h>

enum { MS = 1000000, FIRST = 1, OUTER = 7, INNER = 8 };

static struct hc_channel_handle channel;
static GPid collector;
static struct hc_profile *profile;

static void send_bytes(const void *record, size_t size, const void *tail, size_t tail_size)
{
    struct hc_ring_write write;

    while (!hc_ring_begin(&channel.shared->ring, getpid(), size + tail_size, 0, &write))
        hc_channel_wake(channel.shared);
    memcpy(write.record, record, size);
    memcpy((char *)write.record + size, tail, tail_size);
    hc_ring_commit(&channel.shared->ring, &write);
}

#define SEND(record) send_bytes(&(record), sizeof(record), "", 0)

static struct hc_record head(enum hc_record_type type, uint32_t process)
{
    return (struct hc_record){type, process, hc_monotonic_ns()};
}

static void send_process(uint32_t number, uint32_t forked_from, const char *command)
{
    struct hc_process_record record = {
        .head = head(HC_RECORD_PROCESS, number),
        .pid = getpid(),
        .forked_from = forked_from,
        .pid_is_foreign = forked_from != 0,
    };

    for (int id = 0; id < HC_NUMERIC_SETTINGS; id++)
        record.settings[id] = id == HC_HALFLIFE ? 0 : hc_settings[id].initial;
    send_bytes(&record, offsetof(struct hc_process_record, command), command, strlen(command) + 1);
}

static void send_objects(uint32_t process)
{
    const size_t fixed = offsetof(struct hc_object_record, name_and_file);
    struct hc_object_record record = {head(HC_RECORD_OBJECT, process), OUTER, .line = 3};

    send_bytes(&record, fixed, "outer\0a.lua", sizeof "outer\0a.lua");
    record.code = INNER;
    send_bytes(&record, fixed, "inner\0a.lua", sizeof "inner\0a.lua");
}

static const struct hc_frame stack[] = {
    {.address = INNER, .offset = 12, .kind = HC_FRAME_REGISTERED},
    {.address = OUTER, .kind = HC_FRAME_REGISTERED},
};

static struct hc_sample_record sample(uint32_t process)
{
    return (struct hc_sample_record){
        head(HC_RECORD_SAMPLE, process), {1, 100, "main"}, .cpu_ns = 4 * MS, .count = 1, .depth = 2,
    };
}

static void send_sample(struct hc_sample_record record)
{
    send_bytes(&record, sizeof record, stack, sizeof stack);
}

static void await_state(enum hc_collector_state wanted)
{
    for (uint32_t state; (state = atomic_load(&channel.shared->collector_state)) < wanted;)
        hc_futex_wait(&channel.shared->collector_state, state, HC_FOREVER);
}

static void start(void)
{
    char *argv[] = {getenv("HOTCHARGE"), HC_COLLECT_COMMAND, channel.address, NULL};

    ck_assert_int_eq(hc_channel_create(&channel), 0);
    channel.shared->first_pid = getpid();
    setenv("HOTCHARGE_JITLOG", "log", 1);
    setenv("HOTCHARGE_REPORT", "report", 1);
    ck_assert(
        g_spawn_async(NULL, argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &collector, NULL));
    await_state(HC_COLLECTOR_RUNNING);
    send_process(FIRST, 0, "vm script");
    send_objects(FIRST);
}

/* Loads the log the moment that the collector lets the first process go. */
static void load_when_reported(void)
{
    GError *error = NULL;
    int status = 0;

    await_state(HC_COLLECTOR_REPORTED);
    profile = hc_profile_load((const char *[]){"log", NULL}, NULL, &error);
    ck_assert_msg(profile, "%s", error->message);
    ck_assert(profile->sum.ended);
    ck_assert_int_eq(waitpid(collector, &status, 0), collector);
    ck_assert_int_eq(status, 0);
}

static void finish(uint32_t process)
{
    struct hc_exit_record record = {head(HC_RECORD_EXIT, process), .usage = {.user_ns = 900 * MS}};

    SEND(record);
    hc_channel_wake(channel.shared);
    load_when_reported();
}

static const struct hc_object *object_named(const char *name)
{
    for (guint i = 0; i < profile->catalog->objects->len; i++) {
        const struct hc_object *object = profile->catalog->objects->pdata[i];

        if (g_str_equal(object->name, name))
            return object;
    }
    ck_abort_msg("no object called %s", name);
}

static double share_of(const char *name)
{
    for (guint i = 0; i < profile->sum.charges->len; i++) {
        const struct hc_charge *charge = &g_array_index(profile->sum.charges, struct hc_charge, i);

        if (charge->object == object_named(name))
            return charge->share;
    }
    ck_abort_msg("no charge for %s", name);
}

START_TEST(samples_and_triggers_reach_the_log_and_the_report)
{
    start();
    for (int i = 0; i < 200; i++)
        send_sample(sample(FIRST));
    struct hc_trigger_record trigger = {head(HC_RECORD_TRIGGER, FIRST), stack[0], 64, 0.8, 0};
    SEND(trigger);
    channel.shared->lost_samples[HC_LOST_RING_FULL] = 5;
    finish(FIRST);

    ck_assert_uint_eq(profile->sum.sampled.count, 200);
    ck_assert_uint_eq(hc_profile_lost(profile), 5);
    ck_assert_uint_eq(profile->sum.user_ns, 900 * MS);
    ck_assert_int_eq(object_named("inner")->kind, HC_OBJECT_INTERP);
    ck_assert_double_eq_tol(share_of("inner"), 0.8, 1e-4);
    ck_assert_double_eq_tol(share_of("outer"), 0.2, 1e-4);
    ck_assert_uint_eq(profile->sum.triggers->len, 1);
    ck_assert_str_eq(shell("cat report").out, shell("\"$HOTCHARGE\" report log").out);
}

/* Four bytes of code for "inner", of which the last `sent` arrive. */
static void send_done(uint32_t process, uint64_t compile, uint64_t replaces, size_t sent)
{
    struct hc_compiled_code_record code = {head(HC_RECORD_COMPILED_CODE, process), compile,
                                           stack[0], compile << 12, 4};
    struct hc_compile_record done = {head(HC_RECORD_COMPILE, process),
                                     compile,
                                     stack[0],
                                     .cost_ns = 27 * MS,
                                     .elapsed_ns = 27 * MS,
                                     .replaces = replaces,
                                     .is_done = true};

    SEND(code);
    for (size_t i = code.size - sent; i < code.size; i++) {
        struct hc_code_bytes_record piece = {head(HC_RECORD_CODE_BYTES, process), compile, i, 1};

        send_bytes(&piece, sizeof piece, &"code"[i], 1);
    }
    send_bytes(&done, offsetof(struct hc_compile_record, reason), "", 1);
}

static void send_freed(uint32_t process, uint64_t compile)
{
    struct hc_code_freed_record freed = {head(HC_RECORD_CODE_FREED, process), compile};

    SEND(freed);
}

static void send_samples_in(struct hc_frame frame, int count)
{
    struct hc_sample_record record = sample(FIRST);

    record.depth = 1;
    for (int i = 0; i < count; i++)
        send_bytes(&record, sizeof record, &frame, sizeof frame);
}

START_TEST(attempts_reach_the_log)
{
    start();
    send_done(FIRST, 1, 77, 4);
    send_done(FIRST, 2, 1, 3);
    struct hc_compile_record declined = {head(HC_RECORD_COMPILE, FIRST), 3, stack[1],
                                         .cost_ns = MS};
    send_bytes(&declined, offsetof(struct hc_compile_record, reason), "too\033big",
               sizeof "too\033big");
    for (uint64_t id = 1; id < 6; id += 2)
        send_freed(FIRST, id);
    channel.shared->refused[HC_RECORD_COMPILE] = 1;
    finish(FIRST);

    struct hc_compile **compiles = (struct hc_compile **)profile->sum.compiles->pdata;
    ck_assert_uint_eq(profile->sum.compiles->len, 3);
    ck_assert_uint_eq(hc_profile_lost(profile), 0);
    ck_assert(compiles[0]->freed && !compiles[0]->replaces);
    ck_assert_mem_eq(g_bytes_get_data(compiles[0]->code, NULL), "code", 4);
    ck_assert(!compiles[1]->freed && compiles[1]->replaces == compiles[0]);
    ck_assert(!compiles[1]->code || g_bytes_get_size(compiles[1]->code) == 0);
    ck_assert(!compiles[2]->done && !compiles[2]->freed);
    assert_contains(shell("cat report").out, "declined: too\\x1bbig");
    assert_contains(shell("cat report").out, "some compiles are missing");
    ck_assert_str_eq(shell("cat report").out, shell("\"$HOTCHARGE\" report log").out);
}

START_TEST(a_fork_replaces_and_frees_the_code_of_a_parent_that_has_gone)
{
    enum { EXECED = 2, CHILD };

    start();
    send_done(FIRST, 1, 0, 4);
    send_done(FIRST, 2, 0, 4); /* after the fork, so the child has its own attempt 2 */
    send_process(EXECED, 0, "execed");
    send_process(CHILD, FIRST, "child");
    send_done(CHILD, 2, 1, 4);
    send_freed(CHILD, 1);
    send_freed(CHILD, 2);
    send_freed(EXECED, 2);
    finish(EXECED);

    struct hc_compile **compiles = (struct hc_compile **)profile->sum.compiles->pdata;
    ck_assert_uint_eq(profile->sum.compiles->len, 3);
    ck_assert_ptr_eq(compiles[2]->replaces, compiles[0]);
    ck_assert(compiles[0]->freed && !compiles[1]->freed && compiles[2]->freed);
}

START_TEST(a_function_with_an_empty_name_is_called_anonymous)
{
    start();
    struct hc_object_record object = {head(HC_RECORD_OBJECT, FIRST), INNER, .line = 5};
    send_bytes(&object, offsetof(struct hc_object_record, name_and_file), "\0b.lua",
               sizeof "\0b.lua");
    send_sample(sample(FIRST));
    finish(FIRST);

    ck_assert_str_eq(object_named("(anonymous)")->file, "b.lua");
}

START_TEST(compiled_time_is_told_apart_and_charges_its_origin)
{
    start();
    send_samples_in(stack[0], 25);
    for (uint64_t id = 1; id <= 2; id++) {
        send_done(FIRST, id, id - 1, 4);
        send_samples_in((struct hc_frame){.address = id, .kind = HC_FRAME_COMPILED}, 50);
    }
    send_samples_in((struct hc_frame){.kind = HC_FRAME_OUTSIDE}, 100);
    finish(FIRST);

    json_t *report = shell_json("\"$HOTCHARGE\" report --json log");
    json_t *inner = json_array_get(json_object_get(report, "compiles"), 0);
    ck_assert_uint_eq(json_array_size(json_object_get(report, "functions")), 3);
    ck_assert_double_eq_tol(number_at(inner, "interpreted_seconds"), 0.1, 1e-9);
    ck_assert_double_eq_tol(number_at(inner, "compiled_seconds"), 0.4, 1e-9);
    ck_assert_double_eq(
        number_at(json_array_get(json_object_get(inner, "attempts"), 1), "replaces"), 1);
    ck_assert_double_eq_tol(share_of("inner"), 1, 1e-4);
    ck_assert_double_eq(share_of(HC_NAME_OUTSIDE), 0);
    assert_contains(shell("cat report").out, "100.0%  inner [compiled]      a.lua:3");
    ck_assert_str_eq(shell("cat report").out, shell("\"$HOTCHARGE\" report log").out);
}

START_TEST(shares_follow_the_first_process_alone)
{
    start();
    send_process(2, FIRST, "child");
    send_sample(sample(FIRST));
    struct hc_record reset = head(HC_RECORD_RESET, FIRST);
    struct hc_setting_record ours = {head(HC_RECORD_SETTING, FIRST), 2, HC_PARENT2};
    struct hc_setting_record theirs = {head(HC_RECORD_SETTING, 2), 0, HC_PARENT2};
    SEND(reset);
    SEND(ours);
    SEND(theirs);
    send_objects(2);
    send_sample(sample(2));
    finish(FIRST);

    ck_assert_uint_eq(profile->sum.sampled.count, 2);
    ck_assert_double_eq_tol(share_of("inner"), 0.5, 1e-4);
}

START_TEST(each_image_and_thread_is_logged)
{
    start();
    send_sample(sample(FIRST));
    struct hc_thread_end_record end = {head(HC_RECORD_THREAD_END, FIRST), {1, 100, ""}};
    memset(end.thread.name, 'x', sizeof end.thread.name);
    SEND(end);
    send_process(2, 0, "execed");
    send_sample(sample(2));
    finish(2);

    const struct hc_thread *thread = profile->catalog->threads->pdata[0];
    const struct hc_process *execed = profile->catalog->processes->pdata[1];
    ck_assert_uint_eq(profile->catalog->threads->len, 2);
    ck_assert_str_eq(thread->name, "xxxxxxxxxxxxxxxx");
    ck_assert_str_eq(execed->command, "execed");
    ck_assert_str_eq(execed->parent->command, "vm script");
    /* The exec took the registered objects with it. */
    ck_assert_double_gt(share_of("[unknown]"), 0.4);
}

START_TEST(unsound_records_are_counted_and_left_out)
{
    start();
    struct hc_sample_record bad[] = {sample(FIRST), sample(FIRST), sample(FIRST), sample(FIRST),
                                     sample(FIRST), sample(99),    sample(FIRST)};
    bad[0].depth = 3;
    bad[1].end = HC_STACK_ENDS;
    bad[2].cpu_ns = UINT64_MAX / 4;
    bad[3].count = UINT32_MAX;
    bad[4].head.type = 1000;
    bad[6].head.type = HC_RECORD_PROCESS;
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        send_sample(bad[i]);
    struct hc_trigger_record trigger = {head(HC_RECORD_TRIGGER, FIRST), stack[0], NAN, 0.5, 0};
    struct hc_setting_record setting = {head(HC_RECORD_SETTING, FIRST), NAN, HC_HALFLIFE};
    struct hc_object_record object = {head(HC_RECORD_OBJECT, FIRST), 9, .line = 1};
    SEND(trigger);
    SEND(setting);
    send_bytes(&object, offsetof(struct hc_object_record, name_and_file), "endless", 7);
    send_process(FIRST, 0, "again");

    struct hc_sample_record late = sample(FIRST);
    late.head.time_ns = UINT64_MAX / 2;
    send_sample(late);
    channel.shared->lost_samples[HC_LOST_RING_FULL] = UINT64_MAX;
    finish(FIRST);

    ck_assert_uint_eq(profile->sum.sampled.count, 1);
    ck_assert_uint_eq(hc_profile_lost(profile), G_N_ELEMENTS(bad) + 4);
    ck_assert_uint_lt(profile->sum.wall_ns, 60000ULL * MS);
}

START_TEST(scribbled_records_leave_a_readable_log)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);

    start();
    for (int i = 0; i < 20000; i++) {
        uint32_t words[64] = {0};
        int count = g_rand_int_range(random, 0, G_N_ELEMENTS(words));

        /* Mostly zero or small, so that many pass the first checks. */
        for (int k = 0; k < count; k++)
            if (g_rand_int_range(random, 0, 4) == 0)
                words[k] = g_rand_int(random) >> (g_rand_boolean(random) ? 30 : 0);
        words[0] = g_rand_int_range(random, HC_RECORD_MODULE, HC_RECORD_TYPES + 1);
        words[1] = FIRST;
        send_bytes(words, count * sizeof *words, "", 0);
    }
    finish(FIRST);
    ck_assert_uint_gt(hc_profile_lost(profile), 1000);
    ck_assert_uint_gt(profile->sum.samples->len, 0);
}

START_TEST(only_sigterm_ends_the_collector_and_it_finishes_the_log)
{
    static const int signals[] = {SIGINT, SIGHUP, SIGPIPE, SIGXFSZ, SIGTERM};

    start();
    send_sample(sample(FIRST));
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        kill(collector, signals[i]);
    load_when_reported();
    ck_assert_uint_eq(profile->sum.sampled.count, 1);
}

TEST_CASE("records")
{
    tcase_add_test(tests, samples_and_triggers_reach_the_log_and_the_report);
    tcase_add_test(tests, attempts_reach_the_log);
    tcase_add_test(tests, a_fork_replaces_and_frees_the_code_of_a_parent_that_has_gone);
    tcase_add_test(tests, a_function_with_an_empty_name_is_called_anonymous);
    tcase_add_test(tests, compiled_time_is_told_apart_and_charges_its_origin);
    tcase_add_test(tests, shares_follow_the_first_process_alone);
    tcase_add_test(tests, each_image_and_thread_is_logged);
    tcase_add_test(tests, unsound_records_are_counted_and_left_out);
    tcase_add_loop_test(tests, scribbled_records_leave_a_readable_log, 0, 3);
    tcase_add_test(tests, only_sigterm_ends_the_collector_and_it_finishes_the_log);
}
