/* browser.c - writes the logs whose pages the scripts in browser/ read, as a user would. */
#include "support/known.h"
#include "support/skips.h"
#include "support/support.h"

#define HOSTILE "</script><img src=x><!--<script> \"'`&amp;@SCRIPT@\\"

static const guint64 MS = 1000000;

/* "*name" is a Python function, and "python" the interpreter's loop, and "name'" an overload. */
static struct hc_object object_named(struct hc_profile *profile, const char *name)
{
    struct hc_object object = {.name = name, .file = "/<img src=x>/demo.c", .line = 1};

    if (name[0] == '*')
        return (struct hc_object){.kind = HC_OBJECT_INTERP,
                                  .name = name + 1,
                                  .file = "app.py",
                                  .line = 1,
                                  .is_script = true};
    if (g_str_has_suffix(name, "'")) {
        g_autofree char *plain = g_strndup(name, strlen(name) - 1);

        object.name = hc_catalog_text(profile->catalog, plain);
        object.line = 2;
    }
    if (g_str_equal(name, "python")) {
        object = (struct hc_object){.name = "_PyEval_EvalFrameDefault"};
        object.module = hc_catalog_module(profile->catalog, "python3.11", "", "");
        hc_catalog_mark_interpreter(profile->catalog, object.module);
    } else {
        object.module = hc_catalog_module(profile->catalog, "<img src=x>.so", "", "");
    }
    return object;
}

/* The stack "outer|...|inner", each frame at one of three lines. */
static const struct hc_node *stack_of(struct hc_profile *profile, const char *stack, GRand *random)
{
    g_auto(GStrv) names = g_strsplit(stack, "|", -1);
    const struct hc_node *node = NULL;

    for (char **name = names; *name; name++) {
        struct hc_object like = object_named(profile, *name);

        node = known_call(profile, node, &like, g_rand_int_range(random, 2, 5));
    }
    return node;
}

static void add_source(struct hc_profile *profile)
{
    const char *text = "int main(void)\n{\n\tputs(" HOSTILE ");\n\treturn 0;\n}\n";
    g_autofree char *sha256 = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);

    ck_assert(g_file_set_contents("demo.c", text, -1, NULL));
    hc_catalog_add_fingerprint(profile->catalog,
                               &(struct hc_fingerprint){.path = "/<img src=x>/demo.c",
                                                        .size = strlen(text),
                                                        .sha256 = sha256});
}

/* Samples one of the NULL-ended `stacks` in each period, the earlier ones more often. */
static void add_second(struct hc_profile *profile, const struct hc_thread *thread, guint64 second,
                       const char *const *stacks, GRand *random)
{
    for (guint64 ms = 4; ms <= 1000; ms += 4) {
        int among = g_rand_int_range(random, 0, (int)g_strv_length((char **)stacks)) + 1;
        const char *stack = stacks[g_rand_int_range(random, 0, among)];
        struct hc_sample sample = {(1000 * second + ms) * MS, stack_of(profile, stack, random),
                                   thread, .weight = known_weight(1)};

        hc_window_add_sample(&profile->sum, &sample);
        profile->sum.user_ns += KNOWN_PERIOD_NS;
    }
}

static void add_wait(struct hc_profile *profile, const struct hc_thread *thread,
                     const struct hc_node *node, guint64 from_ms, guint64 to_ms)
{
    hc_window_add_wait(&profile->sum, &(struct hc_wait){to_ms * MS, node, thread, HC_WAIT_LOCK,
                                                        .ns = (to_ms - from_ms) * MS});
}

/* Four seconds in two phases. The worker waits through the middle; the last has 1 s unseen. */
static void write_phases(GRand *random)
{
    static const char *const early[] = {"main|parse",     "main|parse|parse_all", "main|operator+",
                                        "main|operator*", "main|parse|lex",       NULL};
    static const char *const late[] = {
        "main|walk|walk", "main|walk|visit|walk|lex", "main|walk|visit|walk|visit",
        "main|std::vector<std::pair<int, std::basic_string<char> > >::push_back(int const&)", NULL};
    static const char *const working[] = {"work|lex", "work|" HOSTILE,
                                          "work|aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!",
                                          NULL};
    struct hc_profile *profile = known_empty_profile();
    struct hc_catalog *catalog = profile->catalog;
    const struct hc_thread *worker =
        hc_catalog_add_thread(catalog, catalog->processes->pdata[0], 71, "<img src=x>");
    const struct hc_object *walk = stack_of(profile, "walk", random)->object;
    struct known_log log = known_log_open("phases", profile);

    profile->sum.command = hc_catalog_text(catalog, "</title>" HOSTILE);
    add_source(profile);
    for (guint64 second = 0; second < 4; second++) {
        add_second(profile, catalog->threads->pdata[0], second, second < 2 ? early : late, random);
        if (second == 0 || second == 3)
            add_second(profile, worker, second, working, random);
        if (second == 2) {
            add_wait(profile, worker, stack_of(profile, "work|walk|lock", random), 1007, 2993);
            g_array_append_vals(profile->sum.triggers,
                                &(struct hc_trigger){2400 * MS, .object = walk}, 1);
            known_compile(profile, &(struct hc_compile){.object = walk,
                                                        .begin_ns = 2800 * MS,
                                                        .cost_ns = 5 * MS,
                                                        .reason = "<img src=x>"});
        }
        profile->sum.user_ns += second == 3 ? (gint64)(1000 * MS) : 0;
        profile->sum.wall_ns += 1000 * MS;
        known_log_flush(&log);
    }
    known_log_end(&log);
}

static void write_python(GRand *random)
{
    static const char *const stacks[] = {"*<module>|python|*count|python",
                                         "*<module>|python|*pack|python|deflate",
                                         "*<module>|python|*pack|python|deflate|deflate'|crc",
                                         "*<module>|python|*count|python|deflate'",
                                         "*<module>|python|*pack|python",
                                         NULL};
    struct hc_profile *profile = known_empty_profile();

    add_second(profile, profile->catalog->threads->pdata[0], 0, stacks, random);
    profile->sum.wall_ns = 1000 * MS;
    known_write_log_to("python", profile);
}

/* 2,000 processes, each in a function of its own, and one stack of 100 frames. */
static void write_crowd(void)
{
    struct hc_profile *profile = known_empty_profile();
    struct hc_catalog *catalog = profile->catalog;
    g_autoptr(GString) deep = g_string_new(NULL);

    for (int depth = 0; depth < 100; depth++)
        g_string_append(deep, "down|");
    known_samples(profile, g_string_append(deep, "bottom")->str, 2000, HC_STACK_WHOLE);
    for (guint32 pid = 1000; pid < 3000; pid++) {
        g_autofree char *stack = g_strdup_printf("main|leaf_%u", pid);

        hc_catalog_add_thread(
            catalog, hc_catalog_add_process(catalog, catalog->processes->pdata[0], pid, "cc"), pid,
            "cc");
        known_samples(profile, stack, 1, HC_STACK_WHOLE);
    }
    known_write_log_to("crowd", profile);
}

/* Two runs that differ by a few percent, and one in which load() is slower and old_way() gone. */
static void write_runs_to_compare(void)
{
    static const char *const logs[] = {"before", "again", "after"};
    static const struct {
        const char *stack;
        guint64 samples[G_N_ELEMENTS(logs)];
    } rows[] = {
        {"main|load|parse", {1000, 1040, 2000}}, {"main|check|parse", {1000, 970, 1050}},
        {"main|old_way", {1000, 1030, 0}},       {"main|rare", {4, 0, 0}},
        {"main|" HOSTILE, {5146, 5000, 5200}},
    };

    for (size_t run = 0; run < G_N_ELEMENTS(logs); run++) {
        struct hc_profile *profile = known_empty_profile();

        profile->sum.command = hc_catalog_text(profile->catalog, HOSTILE);
        for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
            if (rows[i].samples[run] > 0)
                known_samples(profile, rows[i].stack, rows[i].samples[run], HC_STACK_WHOLE);
        known_write_log_to(logs[run], profile);
    }
}

START_TEST(a_reader_finds_the_answers)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    skip_unless_succeeds("test -d \"$SOURCE_DIR/node_modules/puppeteer-core\"");
    write_phases(random);
    write_python(random);
    write_crowd();
    write_runs_to_compare();
    known_write_log_to("empty", known_empty_profile());

    struct outcome outcome = shell("HOME=$PWD node --test-reporter=spec "
                                   "\"$SOURCE_DIR/tests/views/html/browser/all.mjs\" >results; "
                                   "status=$?; grep -v '^ *at ' results; exit $status");
    if (outcome.status != 0)
        fprintf(stderr, "%s%s", outcome.out, outcome.err);
    ck_assert_int_eq(outcome.status, 0);
}

TEST_CASE("browser")
{
    tcase_set_timeout(tests, 480);
    tcase_add_test(tests, a_reader_finds_the_answers);
}
