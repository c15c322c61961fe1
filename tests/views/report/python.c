/* python.c - the three styles of a Python program's stacks, on known profiles. */
#include "model/profile/heat.h"
#include "model/profile/lens.h"
#include "model/profile/totals.h"
#include "support/known.h"
#include "support/support.h"
#include "views/shared/functions.h"

#define EVAL "|_PyEval_EvalFrameDefault"
#define START "_start|libc.so.6!__libc_start_main|libc.so.6!__libc_start_call_main|"
#define MODULE START "Py_BytesMain|PyEval_EvalCode|*<module>" EVAL "|"

/* "*name" is a Python function, "module!name" is native, and any other is the interpreter's. */
static const struct hc_node *add_frame(struct hc_profile *profile, const struct hc_node *caller,
                                       const char *frame)
{
    const char *bang = strchr(frame, '!');
    g_autofree char *module = bang ? g_strndup(frame, bang - frame) : g_strdup("python3.11");
    struct hc_object like = {.name = bang ? bang + 1 : frame};

    if (frame[0] == '*') {
        like = (struct hc_object){.kind = HC_OBJECT_INTERP,
                                  .name = frame + 1,
                                  .file = "app.py",
                                  .line = 1,
                                  .is_script = true};
        return known_call(profile, caller, &like, 2);
    }
    if (g_str_equal(frame, "!stub"))
        like = (struct hc_object){.kind = HC_OBJECT_JIT, .name = "g", .file = "app.py"};
    if (*module)
        like.module = hc_catalog_module(profile->catalog, module, "", "");
    if (strstr(module, "python3.11") || g_str_equal(module, "static-host"))
        hc_catalog_mark_interpreter(profile->catalog, like.module);
    return known_call(profile, caller, &like, 0);
}

static void add_stack(struct hc_profile *profile, const char *stack, guint64 count, bool has_python)
{
    g_auto(GStrv) frames = g_strsplit(stack, "|", -1);
    const struct hc_node *node = NULL;

    for (char **frame = frames; *frame; frame++)
        if (has_python || **frame != '*')
            node = add_frame(profile, node, *frame);
    known_row(profile, node, known_weight(count));
}

static struct hc_profile *app(bool has_python)
{
    struct hc_profile *profile = known_empty_profile();

    add_stack(profile, MODULE "*Job.count" EVAL, 300, has_python);
    add_stack(profile, MODULE "*Job.count" EVAL "|PyList_New|libc.so.6!calloc", 100, has_python);
    add_stack(profile, MODULE "*pack" EVAL "|zlib_compress|libz.so.1!deflate", 290, has_python);
    add_stack(profile, MODULE "*pack" EVAL, 10, has_python);
    add_stack(profile, MODULE "*order" EVAL "|builtin_sorted|merge_at", 200, has_python);
    add_stack(profile, MODULE "*order" EVAL "|builtin_sorted|*order.<locals>.<lambda>" EVAL, 60,
              has_python);
    add_stack(profile, START "Py_BytesMain|Py_FinalizeEx", 40, has_python);

    const struct hc_object *eval = add_frame(profile, NULL, "_PyEval_EvalFrameDefault")->object;
    g_array_append_vals(profile->sum.triggers, &(struct hc_trigger){1, .object = eval}, 1);
    known_charge(profile, eval, 50, 0.5);
    return profile;
}

static const char *output_of(const char *arguments, const char *log)
{
    struct outcome outcome = shell("\"$HOTCHARGE\" %s %s", arguments, log);

    ck_assert_msg(outcome.status == 0, "%s: %.2000s", arguments, outcome.err);
    return outcome.out;
}

START_TEST(the_report_opens_on_pythons_functions)
{
    known_write_log(app(true));
    ck_assert_str_eq(known_view("report --top 6"),
                     "    self   total  interp  native  function                 module\n"
                     "   40.0%   40.0%   40.0%    0.0%  Job.count                app.py:1\n"
                     "    1.0%   30.0%    1.0%   29.0%  pack                     app.py:1\n"
                     "   29.0%   29.0%                  deflate                  libz.so.1\n"
                     "   20.0%   26.0%    0.0%   20.0%  order                    app.py:1\n"
                     "    6.0%    6.0%    6.0%    0.0%  order.<locals>.<lambda>  app.py:1\n"
                     "    4.0%    4.0%                  [interpreter]            python3.11\n");
}

static const struct {
    const char *mixed, *script;
    bool is_native; /* for the function f */
} stacks[] = {
    {MODULE "*f" EVAL "|insertdict|libc.so.6!__memmove_avx|libc.so.6!x", "<module>;f", false},
    {MODULE "*f" EVAL "|python3.11+0x1|python3.11+0x2|libc.so.6!libc.so.6+0x3", "<module>;f",
     false},
    {MODULE "*f" EVAL "|_PyObject_MakeTpCall|python3.11+0x1|PyType_GenericAlloc", "<module>;f",
     false},
    {MODULE "*f" EVAL "|PyObject_Vectorcall|python3.11+0x1|_PyFunction_Vectorcall", "<module>;f",
     false},
    {MODULE "*f" EVAL "|PyObject_Vectorcall|python3.11+0x1", "<module>;f", true},
    {MODULE "*f" EVAL "|python3.11+0x1|python3.11+0x2|python3.11+0x3", "<module>;f", true},
    {MODULE "*f" EVAL "|_sre_SRE_Pattern_findall|sre_search|libc.so.6!memchr", "<module>;f", true},
    {MODULE "*f" EVAL "|_PyObject_MakeTpCall|encoder_call", "<module>;f", true},
    {MODULE "*f" EVAL "|os_read|libc.so.6!read", "<module>;f;read", true},
    {MODULE "*f" EVAL "|ext.so!add|libc.so.6!malloc", "<module>;f;add;malloc", true},
    {MODULE "*f" EVAL "|ext.so!add|PyList_New|libc.so.6!malloc", "<module>;f;add", true},
    {MODULE "ext.so!each|PyObject_Call|*f" EVAL, "<module>;each;f", false},
    {MODULE "_PyEval_Vector|![anonymous code]|*f" EVAL, "<module>;f", false},
    {MODULE "*f" EVAL "|_PyEval_Vector|!stub", "<module>;f", false},
    {"libc.so.6!clone3|libc.so.6!start_thread|thread_run|*f" EVAL, "f", false},
    {"host!host+0x1|libc.so.6!__libc_start_main|host!main|libpython3.11.so!PyRun_File|*f" EVAL,
     "main;f", false},
    {"static-host!main|static-host!serve|static-host!PyRun_File|static-host!run_mod|*f" EVAL,
     "main;serve;f", false},
    {"libc.so.6!clone3|libc.so.6!start_thread|blas.so!work", "work", false},
    {START "Py_BytesMain|Py_Initialize|libc.so.6!malloc", "[interpreter]", false},
    {START "Py_BytesMain|Py_Initialize|libc.so.6!stat", "[interpreter];stat", false},
    {"libc.so.6!clone3|libc.so.6!start_thread", "start_thread", false},
    {"*g|libc.so.6!__libc_start_main|Py_Main|builtin_sorted", "[interpreter]", false},
};

START_TEST(script_stacks_leave_the_interpreter_out)
{
    struct hc_profile *profile = known_empty_profile();
    g_autofree char *line = g_strconcat(stacks[_i].script, " 100\n", NULL);

    add_stack(profile, stacks[_i].mixed, 100, true);
    add_stack(profile, "*~", 100, true);
    known_write_log(profile);
    ck_assert_str_eq(output_of("export --format folded --stacks script --ignore '~'", "log"), line);
    for (int style = HC_STACKS_SCRIPT; style <= HC_STACKS_MIXED; style++) {
        json_t *report =
            shell_json("\"$HOTCHARGE\" report --json --stacks %s log", hc_stack_style_names[style]);

        if (strstr(stacks[_i].mixed, "*f")) {
            ck_assert_double_eq(function_value(report, "f", "native"), 0.5 * stacks[_i].is_native);
            ck_assert_double_eq(function_value(report, "f", "interpreting"),
                                0.5 * !stacks[_i].is_native);
        }
    }
}

static const char *const views[] = {
    "report",
    "report --json",
    "report --tree",
    "report --by line",
    "report --by module",
    "report --callers deflate",
    "report --focus merge_at",
    "export --format folded",
    "top --show-callers",
};

START_TEST(native_stacks_are_as_if_python_had_not_been_read)
{
    g_autofree char *native = g_strconcat(views[_i], " --stacks native", NULL);

    known_write_log_to("with", app(true));
    known_write_log_to("without", app(false));
    ck_assert_str_eq(output_of(native, "with"), output_of(views[_i], "without"));
}

START_TEST(json_is_mixed_and_keeps_native_figures)
{
    known_write_log(app(true));

    json_t *report = shell_json("\"$HOTCHARGE\" report --json log");
    ck_assert_double_eq(function_value(report, "_PyEval_EvalFrameDefault", "self"), 0.37);
    ck_assert_double_eq(function_value(report, "_PyEval_EvalFrameDefault", "total"), 0.96);
    ck_assert_double_eq(function_value(report, "pack", "total"), 0.3);
    ck_assert_double_eq(function_value(report, "pack", "native"), 0.29);
}

static const char *const shown[][2] = {
    {"report --callers deflate", "100.0%  pack"},
    {"report --callers '<lambda>'", "100.0%  order"},
    {"report --focus count", "100.0%  100.0%  100.0%    0.0%  Job.count"},
    {"report --by module", "67.0%   96.0%  app.py\n"},
    {"report --by line", "40.0%   40.0%  app.py:2"},
    {"report --inline", "0.0%   20.0%  order"},
    {"annotate pack", "1.0% interpreting, 29.0% in native code"},
    {"top --filter app.py --sort self --top 1", "Job.count  app.py:1"},
    {"top --show-callers --filter deflate", " s  pack\n"},
    {"diff log", "Job.count"},
    {"export --format folded", "<module>;_PyEval_EvalFrameDefault;pack;"},
    {"export --format flamegraph", "[interpreter]"},
};

START_TEST(each_view_shows_python)
{
    known_write_log(app(true));
    assert_contains(output_of(shown[_i][0], "log"), shown[_i][1]);
}

START_TEST(a_log_without_python_is_shown_as_it_is)
{
    known_write_log(known_profile());

    struct outcome outcome = shell("\"$HOTCHARGE\" report --stacks script log");
    ck_assert_str_eq(outcome.out, output_of("report", "log"));
    assert_contains(outcome.err, "no sample has a Python function");
    ck_assert_int_eq(shell("\"$HOTCHARGE\" report --stacks python log").status, 2);
}

START_TEST(diff_compares_native_stacks_if_one_log_lacks_python)
{
    known_write_log_to("old", app(false));
    known_write_log(app(true));
    assert_lacks(output_of("diff --threshold 5 old", "log"), "Job.count");
}

START_TEST(a_listing_ends_with_its_python_function)
{
    known_write_log(app(true));
    ck_assert(
        g_file_set_contents("app.py", "def pack():\n  a()\n\n  b()\n\ndef next():\n", -1, NULL));
    ck_assert(g_str_has_suffix(output_of("annotate --trust-source pack log | grep -v note:", ""),
                               "4    b()\n"));
}

START_TEST(python_frames_do_not_change_native_heat)
{
    double shares[2];

    for (int has_python = 0; has_python < 2; has_python++) {
        struct hc_profile *profile = app(has_python);
        const struct hc_object *sorted = add_frame(profile, NULL, "builtin_sorted")->object;
        struct hc_heat heat;

        hc_heat_init(&heat);
        hc_heat_charge_together(&heat, profile->catalog, profile->sum.samples);
        shares[has_python] = hc_ledger_share_of(
            &heat.ledger, &g_array_index(heat.accounts, struct hc_account, sorted->index));
        hc_heat_clear(&heat);
    }
    ck_assert_double_gt(shares[0], 0);
    ck_assert_double_eq(shares[1], shares[0]);
}

static void fold(struct hc_profile *profile)
{
    struct hc_sweep *sweep = hc_sweep_begin(profile->catalog);

    hc_totals_fold(profile, sweep);
    hc_sweep_finish(sweep);
    ck_assert(hc_notes_have(&profile->sum.notes, HC_KEY_FOLDED));
}

static guint64 self_samples(const struct hc_profile *totals, enum hc_stack_style style,
                            const char *name)
{
    struct hc_profile seen = hc_lens_copy((struct hc_lens){.stacks = style}, totals);
    g_autoptr(GArray) functions = hc_functions_of(&seen);
    guint64 count = 0;

    for (guint i = 0; i < functions->len; i++) {
        const struct hc_function *function = &g_array_index(functions, struct hc_function, i);

        count += g_str_equal(function->object->name, name) ? function->tally.self.count : 0;
    }
    hc_window_clear(&seen.sum);
    return count;
}

START_TEST(cold_python_functions_fold_into_a_python_function)
{
    struct hc_profile *profile = known_empty_profile();

    for (int i = 0; i < HC_MOST_ENDED_FUNCTIONS + 99; i++) {
        g_autofree char *stack = g_strdup_printf("*f%d" EVAL, i);

        add_stack(profile, stack, 1, true);
    }
    fold(profile);
    ck_assert_int_eq(self_samples(profile, HC_STACKS_SCRIPT, HC_NAME_FOLDED), 100);
    ck_assert_int_eq(self_samples(profile, HC_STACKS_NATIVE, "_PyEval_EvalFrameDefault"),
                     HC_MOST_ENDED_FUNCTIONS + 99);
}

START_TEST(joining_stacks_keeps_each_python_functions_own_time)
{
    enum { CALLERS = 200 };
    struct hc_profile *profile = known_empty_profile();

    for (int i = 0; i < CALLERS * CALLERS; i++) {
        g_autofree char *stack =
            g_strdup_printf("*a%d|*a%d|*leaf%d" EVAL, i / CALLERS, i % CALLERS, i % 4);

        add_stack(profile, stack, 1, true);
    }
    fold(profile);
    ck_assert_int_eq(self_samples(profile, HC_STACKS_SCRIPT, "leaf0"), CALLERS * CALLERS / 4);
}

TEST_CASE("python")
{
    tcase_add_test(tests, the_report_opens_on_pythons_functions);
    tcase_add_loop_test(tests, script_stacks_leave_the_interpreter_out, 0, G_N_ELEMENTS(stacks));
    tcase_add_loop_test(tests, native_stacks_are_as_if_python_had_not_been_read, 0,
                        G_N_ELEMENTS(views));
    tcase_add_test(tests, json_is_mixed_and_keeps_native_figures);
    tcase_add_loop_test(tests, each_view_shows_python, 0, G_N_ELEMENTS(shown));
    tcase_add_test(tests, a_log_without_python_is_shown_as_it_is);
    tcase_add_test(tests, diff_compares_native_stacks_if_one_log_lacks_python);
    tcase_add_test(tests, a_listing_ends_with_its_python_function);
    tcase_add_test(tests, python_frames_do_not_change_native_heat);
    tcase_add_test(tests, cold_python_functions_fold_into_a_python_function);
    tcase_add_test(tests, joining_stacks_keeps_each_python_functions_own_time);
}
