/* builds.c - a Python is found however it is built and loaded, and one that we cannot read is told.
 */
#include "stacks/python/python.h"

#define COMPILE "cc -O2 -D_GNU_SOURCE -I\"$SOURCE_DIR\"/src -I\"$SOURCE_DIR\"/tests "

static void assert_silent(struct outcome outcome)
{
    ck_assert_msg(outcome.status == 0 && !*outcome.out, "%.1000s%.1000s", outcome.out, outcome.err);
}

START_TEST(offsets_are_those_of_the_headers)
{
    assert_silent(shell(COMPILE "-I'%s' " TARGETS "/layout.c "
                                "\"$SOURCE_DIR\"/src/stacks/python/layout.c && ./a.out",
                        python_value("sysconfig.get_path(\"include\")")));
}
END_TEST

START_TEST(lines_are_those_that_python_finds)
{
    assert_silent(
        shell(COMPILE "-shared -fPIC -o lines.so \"$SOURCE_DIR\"/src/stacks/python/line_table.c"));

    struct outcome checked = shell(PYTHON " " TARGETS "/lines.py ./lines.so");
    ck_assert_msg(checked.status == 0, "%s", checked.err);
    ck_assert_int_gt(g_ascii_strtoll(checked.out, NULL, 10), 3000);
}
END_TEST

START_TEST(an_embedded_python_is_read_in_each_of_its_lives)
{
    g_autofree char *library = g_strdup_printf("'%s/libpython3.%d.so.1.0'",
                                               python_value("sysconfig.get_config_var(\"LIBDIR\")"),
                                               python_minor_version());
    g_autofree char *command =
        g_strdup_printf("env PYTHONHOME='%s' ./a.out %s", python_value("sys.base_prefix"), library);

    assert_silent(shell(COMPILE TARGETS "/embedder.c %s %s -Wl,-rpath,$(dirname %s)",
                        _i ? "-DIS_LINKED -no-pie -fno-pie" : "", _i ? library : "", library));

    const char *folded = profile_command("--hz 250", command);
    assert_share(folded, ";embedded;", ";main;.*;<module>;.*embedded;_PyEval_EvalFrameDefault",
                 0.9);
    ck_assert_double_gt(samples_matching(folded, ";embedded;"), 0.7 * 0.2 * 250);
}
END_TEST

START_TEST(a_virtual_environment_is_read)
{
    assert_silent(shell(PYTHON " -m venv --copies --without-pip venv"));
    assert_share(profile_command("--hz 1000", "venv/bin/python " TARGETS "/cases.py in_loop"),
                 ";in_loop;", ";spin;", 0.9);
}
END_TEST

/* A call that is made often goes straight to the builtin, through nothing that is exported. */
START_TEST(a_stripped_python_tells_builtins_from_interpreting)
{
    assert_silent(shell("objcopy -S -R .note.gnu.build-id -R .gnu_debuglink " PYTHON " python3"));
    assert_silent(
        shell("printf '%%s\\n' 'def join(words):' "
              "'  for _ in range(30000): \" \".join(words)' 'def add(x):' "
              "'  for i in range(2000000): x += i' 'join([\"ab\"] * 400); add(0)' > a.py"));

    g_autofree char *command =
        g_strdup_printf("env PYTHONHOME='%s' ./python3 a.py", python_value("sys.base_prefix"));
    assert_share(profile_command("--hz 1000", command), ";join;", ";builtin_join;", 0.7);

    json_t *report = shell_json("\"$HOTCHARGE\" report --json --stacks script log");
    ck_assert_double_gt(function_value(report, "join", "native"),
                        2 * function_value(report, "join", "interpreting"));
    ck_assert_double_gt(function_value(report, "add", "interpreting"),
                        4 * function_value(report, "add", "native"));
}
END_TEST

static const struct {
    const char *flags;
    const char *key;
    const char *message;
} impostors[] = {
    {"", "python_unknown", "a Python older than 3.10"},
    {"-DVERSION=0x036300f0 -Wl,--hash-style=sysv", "python_unknown", "Python 3.99, which is newer"},
    {"-DVERSION=0x030e00b1", "python_unknown", "beta of Python 3.14"},
    {"-DRUNTIME=0,0x030d00f0,1 -DVERSION=0x030d00f0", "python_unknown",
     "a free-threaded build of Python 3.13"},
    {"-DCODE_SIZE=200 -DVERSION=0x030b00f0", "python_unknown", "an unusual build of Python 3.11"},
    /* Its list of interpreters leads nowhere. */
    {"-DCODE_SIZE=184 -DRUNTIME=[5]=0x7000 -DVERSION=0x030b00f0", "python_dropped", "in doubt"},
};

START_TEST(a_python_that_cannot_be_read_gets_native_stacks_and_one_note)
{
    assert_silent(shell(COMPILE "-rdynamic " TARGETS "/impostor.c %s", impostors[_i].flags));
    assert_share(profile_command("--hz 250", "./a.out"), "", ";main;_PyEval_EvalFrameDefault;",
                 0.9);

    const char *report = shell("\"$HOTCHARGE\" report --json log").out;
    const char *note = strstr(report, impostors[_i].key);
    assert_contains(report, impostors[_i].message);
    ck_assert(note && !strstr(note + 1, impostors[_i].key));
}
END_TEST

TEST_CASE("builds")
{
    tcase_add_test(tests, offsets_are_those_of_the_headers);
    tcase_add_test(tests, lines_are_those_that_python_finds);
    tcase_add_loop_test(tests, an_embedded_python_is_read_in_each_of_its_lives, 0, 2);
    tcase_add_test(tests, a_virtual_environment_is_read);
    tcase_add_test(tests, a_stripped_python_tells_builtins_from_interpreting);
    tcase_add_loop_test(tests, a_python_that_cannot_be_read_gets_native_stacks_and_one_note, 0,
                        G_N_ELEMENTS(impostors));
}
