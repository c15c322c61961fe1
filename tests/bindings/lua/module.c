/* module.c - the Lua module, under lua5.4 and in a host that embeds Lua. */
#include "support/unharmed.h"

#include <math.h>

/* The module may have been built with AddressSanitizer, but lua5.4 never is. */
#define ENVIRONMENT                                                                                \
    "export ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0 "                                 \
    "LUA_CPATH=\"$BUILD_DIR/.libs/?.so\" "                                                         \
    "LUA_PATH=\"$SOURCE_DIR/tests/bindings/lua/scripts/?.lua\"; "
#define HOST ENVIRONMENT "\"$BUILD_DIR/tests/bindings/lua/host\" "
#define SCRIPT(name) " \"$SOURCE_DIR/tests/bindings/lua/scripts/" name ".lua\""

static void assert_succeeded(struct outcome run)
{
    ck_assert_msg(run.status == 0, "status %d: %.2000s", run.status, run.err);
}

static const char *const launchers[] = {"\"$HOTCHARGE\" run --jitlog log --",
                                        "HOTCHARGE_JITLOG=log"};

START_TEST(a_known_split_is_reported)
{
    struct outcome run = shell(ENVIRONMENT "%s lua5.4 -l hotcharge" SCRIPT("split"), launchers[_i]);

    assert_succeeded(run);
    assert_contains(run.err, "three_parts");

    json_t *report = report_when_complete("log");
    double three = function_value(report, "three_parts", "self");
    double one = function_value(report, "one_part", "self");
    ck_assert_double_gt(three + one, 0.9);
    ck_assert_double_eq_tol(three / (three + one), 0.75,
                            5 * sqrt(0.75 * 0.25 / number_at(report, "samples")));
    ck_assert_double_eq(function_value(report, "three_parts", "line"), 2);
    ck_assert_double_gt(function_value(report, "main chunk", "total"), 0.9);
    ck_assert_double_gt(function_value(report, "three_parts", "share"), 0.3);
}

static const char *const scripts[] = {"chunks",  "compiles", "coroutines", "hooks",
                                      "payback", "names",    "settings",   "stacks"};

START_TEST(a_script_finds_what_it_expects)
{
    struct outcome run = shell(ENVIRONMENT "lua5.4" SCRIPT("%s"), scripts[_i]);

    assert_succeeded(run);
    ck_assert_str_eq(run.err, "");
}

START_TEST(triggers_call_lua_and_survive_it)
{
    struct outcome run = shell(ENVIRONMENT "lua5.4" SCRIPT("triggers"));

    assert_succeeded(run);
    assert_contains(run.err, "hotcharge: the trigger's function failed: ?[31mbroken\n");
    assert_contains(run.err, "attempt to yield");
    assert_contains(run.err, "not again");
}

START_TEST(a_second_run_starts_warm)
{
    struct outcome first = shell(ENVIRONMENT "HOTCHARGE_JITLOG=log lua5.4" SCRIPT("warm"));
    ck_assert_str_eq(first.out, "payback\n");
    report_when_complete("log");
    assert_succeeded(shell("\"$HOTCHARGE\" export --format warm -o list log"));

    ck_assert_str_eq(shell(ENVIRONMENT "lua5.4" SCRIPT("warm") " list").out, "warm_start\n");
    assert_contains(shell(ENVIRONMENT "lua5.4" SCRIPT("warm") " absent").err,
                    "absent: No such file or directory");
}

START_TEST(the_stand_ins_behave_as_luas_own_functions)
{
    struct outcome bare = shell("lua5.4" SCRIPT("semantics"));
    struct outcome profiled = shell(ENVIRONMENT "lua5.4 -l hotcharge" SCRIPT("semantics"));

    assert_succeeded(bare);
    assert_succeeded(profiled);
    ck_assert_str_eq(profiled.out, bare.out);
}

START_TEST(sigint_still_interrupts)
{
    struct outcome run = shell(ENVIRONMENT "lua5.4 -l hotcharge -e '"
                                           "io.popen(\"sleep 0.1; kill -INT $PPID\") "
                                           "while os.clock() < 10 do end'");

    ck_assert_int_eq(run.status, 1);
    assert_contains(run.err, "interrupted!");
}

static const char *const endings[] = {
    "os.exit(7)",
    "coroutine.wrap(os.exit)(7, true)",
    "hotcharge.on_trigger(function() os.exit(7, true) end) spin(10)",
};

START_TEST(every_ending_has_a_report)
{
    /* The finalizer is older than the module's, so it runs after the profiler has closed. */
    struct outcome run = shell(
        ENVIRONMENT "HOTCHARGE_JITLOG=log lua5.4 -e 'spin = require(\"support\").spin "
                    "last = setmetatable({}, {__gc = function() assert(not hotcharge.start()) "
                    "hotcharge.top() spin(0.02) print(\"late\") end})' "
                    "-l hotcharge -e 'spin(0.05) %s'",
        endings[_i]);

    ck_assert_int_eq(run.status, 7);
    ck_assert_str_eq(run.out, _i == 0 ? "" : "late\n");
    assert_contains(run.err, "spin");
}

START_TEST(states_and_threads_keep_apart)
{
    assert_succeeded(shell(HOST "threads"));
}

START_TEST(a_hosts_own_hook_misses_no_event)
{
    struct outcome run = shell(HOST "hook");

    assert_succeeded(run);
    g_auto(GStrv) calls = g_strsplit(run.out, "\n", 0);
    ck_assert_str_ne(calls[0], "0");
    ck_assert_str_eq(calls[0], calls[1]);
}

START_TEST(a_state_with_no_memory_left_runs_on)
{
    assert_succeeded(shell(HOST "memory"));
}

START_TEST(a_moved_prefix_finds_its_own_library)
{
    struct outcome run = shell(
        ENVIRONMENT "mkdir -p moved/lua/5.4 && cp \"$BUILD_DIR\"/.libs/libhotcharge.so* moved && "
                    "cp \"$BUILD_DIR/.libs/hotcharge.so\" moved/lua/5.4 && "
                    "LUA_CPATH='moved/lua/5.4/?.so' lua5.4 -l hotcharge "
                    "-e 'print(io.open(\"/proc/self/maps\"):read(\"a\"))'");

    assert_succeeded(run);
    assert_contains(run.out, "/moved/libhotcharge.so");
    assert_lacks(run.out, "liblua");
}

TEST_CASE("lua")
{
    tcase_add_loop_test(tests, a_known_split_is_reported, 0, G_N_ELEMENTS(launchers));
    tcase_add_loop_test(tests, a_script_finds_what_it_expects, 0, G_N_ELEMENTS(scripts));
    tcase_add_test(tests, triggers_call_lua_and_survive_it);
    tcase_add_test(tests, a_second_run_starts_warm);
    tcase_add_test(tests, the_stand_ins_behave_as_luas_own_functions);
    tcase_add_test(tests, sigint_still_interrupts);
    tcase_add_loop_test(tests, every_ending_has_a_report, 0, G_N_ELEMENTS(endings));
    tcase_add_test(tests, states_and_threads_keep_apart);
    tcase_add_test(tests, a_hosts_own_hook_misses_no_event);
    tcase_add_test(tests, a_state_with_no_memory_left_runs_on);
    tcase_add_test(tests, a_moved_prefix_finds_its_own_library);
}
