/* perf_maps.c - profiles programs that generate code, and write maps well and badly. */
#include "model/profile/load.h"
#include "support/support.h"

#include <string.h>
#include <unistd.h>

#define OLD_ENTRY "echo 20000000 10 old >$map; "

/* Runs `command` after `setup`, with one pid. Both are shell text, and may use $map. */
static json_t *profile_after(const char *setup, const char *command)
{
    g_autofree char *script = g_strdup_printf(
        "map=/tmp/perf-$$.map; echo $map >map_name; rm -f $map; %s exec %s", setup, command);

    ck_assert(g_file_set_contents("script", script, -1, NULL));
    struct outcome run =
        shell("cc -O1 -g -o generator \"$SOURCE_DIR/tests/collector/naming/generator.c\" && "
              "\"$HOTCHARGE\" run --report report -- sh script; status=$?; "
              "rm -f $(cat map_name); exit $status");
    ck_assert_msg(run.status == 0, "%s", run.err);
    ck_assert_str_eq(shell("cat report").out, shell("\"$HOTCHARGE\" report hotcharge.jitlog").out);
    return shell_json("\"$HOTCHARGE\" report --json hotcharge.jitlog");
}

static double part_of(const json_t *report, const char *function)
{
    return function_value(report, function, "samples") / number_at(report, "samples");
}

static const char *const ways_to_name_hot[] = {
    "add '@ hot one\n' run 200",
    "run 20 add '@ hot one\n' run 180",
    "run 500 dump '@ hot one\n'",
    "add '@ hot one\r\n' run 200",
    "add '@ hot' run 100 add ' one\n' run 100",
    "run 200 add '@ hot one'",
    "add 'nonsense\n\n10\nffffffffffffffff 9 wraps\n@ hot one\n' run 200",
    "add '@ hot one\n' fork run 200",
    "add '@ JS:~hot one /a b.js:3:1\n' run 100 add '@ JS:*hot one /a b.js:3:1\n' run 100",
    "add \"1 1 $(printf %070000d 0)\n@ hot one\n\" run 200",
};

START_TEST(generated_code_is_named)
{
    g_autofree char *command = g_strconcat("./generator ", ways_to_name_hot[_i], NULL);
    json_t *report = profile_after("", command);
    json_t *first = json_array_get(json_object_get(report, "functions"), 0);

    ck_assert_str_eq(json_string_value(json_object_get(first, "name")), "hot one");
    ck_assert_double_gt(number_at(first, "samples") / number_at(report, "samples"), 0.8);
    ck_assert_double_gt(number_at(first, "share"), 0.5);
    ck_assert_double_eq(part_of(report, "[anonymous code]"), 0);
}

START_TEST(a_reused_address_has_the_name_of_its_time)
{
    json_t *report =
        profile_after("", _i ? "./generator dump '@ one\n' run 450 dump '@ two\n' run 150"
                             : "./generator add '@ one\n' run 450 add '@ two\n' run 150");
    double one = part_of(report, "one");

    ck_assert_double_eq_tol(one / (one + part_of(report, "two")), 0.75, 0.12);
    ck_assert_double_eq(part_of(report, "[anonymous code]"), 0);
}

START_TEST(hostile_names_stay_text)
{
    json_t *report =
        profile_after("", "./generator add '@ \033[2J<b>\"a,b\"%s%2C\\\xff\rz\n' run 200");

    ck_assert_double_gt(part_of(report, "\033[2J<b>\"a,b\"%s%2C\\\uFFFD\rz"), 0.7);
    assert_contains(shell("cat report").out, "\\x1b[2J<b>\"a,b\"%s%2C");
    ck_assert_ptr_null(strpbrk(shell("cat report").out, "\033\r\xff"));
}

static const struct {
    const char *setup;
    const char *note;
} unusable_maps[] = {
    {"", "--perf-basic-prof"},
    {OLD_ENTRY "touch -d '1 hour ago' $map; ", "--perf-basic-prof"},
    {"mkfifo $map; ", "names from a perf map are missing: /tmp/perf-"},
    {"echo 20000000 10 old >real; ln -s $PWD/real $map; ", "not a regular file"},
    {OLD_ENTRY "truncate -s 1G $map; touch -d tomorrow $map; ", "limit of 256 MB"},
    {OLD_ENTRY "chown 12345 $map; ", "another user"},
};

START_TEST(code_with_no_usable_map_is_anonymous)
{
    if (strstr(unusable_maps[_i].setup, "chown"))
        skip_unless_root();
    json_t *report = profile_after(unusable_maps[_i].setup, "./generator run 200");

    ck_assert_double_gt(part_of(report, "[anonymous code]"), 0.7);
    assert_contains(shell("cat report").out, unusable_maps[_i].note);
}

START_TEST(each_rotated_log_says_why_its_code_is_anonymous)
{
    shell("cc -O1 -o generator \"$SOURCE_DIR/tests/collector/naming/generator.c\" && "
          "\"$HOTCHARGE\" run --rotate 50ms -- sh -c 'map=/tmp/perf-$$.map; echo $map >map_name; "
          "rm -f $map; mkfifo $map; exec ./generator run 600'; rm -f $(cat map_name)");

    assert_contains(shell("\"$HOTCHARGE\" report $(ls *.jitlog | tail -2)").out,
                    "names from a perf map are missing");
}

START_TEST(sampled_sources_are_fingerprinted)
{
    ck_assert(g_file_set_contents("a.js", "abc", -1, NULL));
    profile_after("mkfifo b.js; ", "./generator add '@ JS:*f b.js:1:1\n' run 100 "
                                   "add '@ JS:*g a.js:1:1\n' run 500");
    struct hc_profile *profile =
        hc_profile_load((const char *[]){"hotcharge.jitlog", NULL}, NULL, NULL);
    const struct hc_fingerprint *fingerprint =
        hc_catalog_find_fingerprint(profile->catalog, "a.js");

    ck_assert_ptr_nonnull(fingerprint);
    ck_assert_uint_eq(fingerprint->size, 3);
    assert_contains(shell("sha256sum a.js").out, fingerprint->sha256);
    ck_assert_ptr_null(hc_catalog_find_fingerprint(profile->catalog, "b.js"));
    hc_profile_free(profile);
}

START_TEST(node_shows_a_known_split)
{
    ck_assert(g_file_set_contents(
        "split.js",
        "function heavy(n) { let x = 1; while (n--) x = Math.imul(x, x) + n | 0; return x; }\n"
        "function light(n) { let x = 1; while (n--) x = Math.imul(x, x) + n | 0; return x; }\n"
        "for (let i = 0; i < 100; i++) globalThis.x = heavy(6e6) + light(2e6);\n",
        -1, NULL));
    json_t *report = profile_after("", "node --perf-basic-prof --no-turbo-inlining split.js");
    double heavy = part_of(report, "heavy");

    ck_assert_double_eq_tol(heavy / (heavy + part_of(report, "light")), 0.75, 0.12);
}

TEST_CASE("perf_maps")
{
    tcase_add_loop_test(tests, generated_code_is_named, 0, G_N_ELEMENTS(ways_to_name_hot));
    tcase_add_loop_test(tests, a_reused_address_has_the_name_of_its_time, 0, 2);
    tcase_add_test(tests, hostile_names_stay_text);
    tcase_add_loop_test(tests, code_with_no_usable_map_is_anonymous, 0,
                        G_N_ELEMENTS(unusable_maps));
    tcase_add_test(tests, each_rotated_log_says_why_its_code_is_anonymous);
    tcase_add_test(tests, sampled_sources_are_fingerprinted);
    tcase_add_test(tests, node_shows_a_known_split);
}
