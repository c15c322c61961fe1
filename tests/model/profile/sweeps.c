/* sweeps.c - a sweep leaves just what is needed, and takes nothing from a log. */
#include "model/profile/example.h"

#include "model/profile/heat.h"
#include "support/support.h"

static const struct hc_object *function(struct hc_catalog *catalog, const char *name)
{
    return hc_catalog_object(
        catalog, &(struct hc_object){.name = name,
                                     .file = name,
                                     .module = hc_catalog_module(catalog, name, "", "")});
}

static const struct hc_node *call(struct hc_catalog *catalog, const struct hc_node *caller,
                                  const char *name)
{
    return hc_catalog_node(catalog, caller, function(catalog, name), 0, NULL, HC_STACK_WHOLE);
}

static void keep_only(struct hc_catalog *catalog, enum hc_entry_kind kind, const void *entry)
{
    struct hc_sweep *sweep = hc_sweep_begin(catalog);

    hc_sweep_keep(sweep, kind, entry);
    hc_sweep_trace(sweep);
    hc_sweep_finish(sweep);
}

START_TEST(with_nothing_kept_nothing_is_left)
{
    struct hc_profile *profile = hc_profile_new();
    struct hc_catalog *catalog = profile->catalog;

    g_byte_array_unref(record_run(profile, _i));
    hc_catalog_add_provisional_node(catalog, NULL, function(catalog, "f"), HC_STACK_WHOLE);
    ck_assert_uint_gt(catalog->code_bytes, 0);
    keep_only(catalog, HC_NODES, NULL);
    ck_assert_uint_eq(hc_catalog_size(catalog), 0);
    ck_assert_uint_eq(catalog->text_bytes + catalog->code_bytes + catalog->provisional_nodes, 0);
    hc_profile_free(profile);
}

START_TEST(a_kept_frame_keeps_its_stack_and_its_identity)
{
    struct hc_catalog *catalog = hc_catalog_new();

    call(catalog, call(catalog, NULL, "gone"), "leaf");
    const struct hc_node *leaf = call(catalog, call(catalog, NULL, "main"), "leaf");
    hc_catalog_add_fingerprint(catalog, &(struct hc_fingerprint){.path = "gone", .sha256 = "1"});
    hc_catalog_add_fingerprint(catalog, &(struct hc_fingerprint){.path = "main", .sha256 = "2"});
    keep_only(catalog, HC_NODES, leaf);

    ck_assert_ptr_eq(call(catalog, call(catalog, NULL, "main"), "leaf"), leaf);
    ck_assert_uint_eq(leaf->index, 1);
    ck_assert_uint_eq(hc_catalog_size(catalog), 2 + 2 + 2 + 1);
    ck_assert_ptr_null(hc_catalog_find_fingerprint(catalog, "gone"));
    ck_assert_str_eq(hc_catalog_find_fingerprint(catalog, "main")->sha256, "2");
    hc_catalog_free(catalog);
}

START_TEST(a_line_of_forks_shrinks_to_those_that_are_kept)
{
    struct hc_catalog *catalog = hc_catalog_new();
    const struct hc_process *first = hc_catalog_add_process(catalog, NULL, 1, "first");
    const struct hc_process *last = first;

    for (guint32 pid = 2; pid < 1000; pid++)
        last = hc_catalog_add_process(catalog, last, pid, "child");
    struct hc_sweep *sweep = hc_sweep_begin(catalog);
    hc_sweep_keep(sweep, HC_PROCESSES, first);
    hc_sweep_keep(sweep, HC_PROCESSES, last);
    hc_sweep_trace(sweep);
    hc_sweep_finish(sweep);
    ck_assert_uint_eq(catalog->processes->len, 2);
    ck_assert_ptr_eq(last->parent, first);
    hc_catalog_free(catalog);
}

START_TEST(a_charge_stays_with_its_function)
{
    struct hc_catalog *catalog = hc_catalog_new();
    const struct hc_node *gone = call(catalog, NULL, "gone");
    const struct hc_node *kept = call(catalog, NULL, "kept");
    struct hc_heat heat;

    hc_heat_init(&heat);
    hc_heat_charge(&heat, catalog, &(struct hc_sample){.node = gone, .weight = {1, 9000000}});
    hc_heat_charge(&heat, catalog, &(struct hc_sample){.node = kept, .weight = {1, 1000000}});
    g_autoptr(GArray) before = hc_heat_charges(&heat, catalog);
    struct hc_sweep *sweep = hc_sweep_begin(catalog);
    hc_sweep_keep(sweep, HC_NODES, kept);
    hc_sweep_trace(sweep);
    hc_heat_sweep(&heat, sweep);
    hc_sweep_finish(sweep);

    g_autoptr(GArray) after = hc_heat_charges(&heat, catalog);
    ck_assert_uint_eq(after->len, 1);
    ck_assert_mem_eq(after->data, &g_array_index(before, struct hc_charge, 1),
                     sizeof(struct hc_charge));
    hc_heat_clear(&heat);
    hc_catalog_free(catalog);
}

/* Adds each sample's time to a line that spells out its thread and stack. */
static void add_stacks(GHashTable *times, const struct hc_window *window)
{
    for (guint i = 0; i < window->samples->len; i++) {
        const struct hc_sample *sample = hc_window_sample(window, i);
        GString *line = g_string_new(sample->thread->process->command);

        for (const struct hc_node *node = sample->node; node; node = node->parent)
            g_string_append_printf(line, ";%s %s %u %s", node->object->name,
                                   node->object->module->name, node->object->line,
                                   node->site ? node->site->file : "");
        gsize ns = GPOINTER_TO_SIZE(g_hash_table_lookup(times, line->str)) + sample->weight.cpu_ns;
        g_hash_table_insert(times, g_string_free(line, FALSE), GSIZE_TO_POINTER(ns));
    }
}

static void keep_at_random(struct hc_sweep *sweep, const struct hc_catalog *catalog, GRand *random)
{
    for (int kind = 0; kind < HC_FINGERPRINTS; kind++)
        for (guint i = 0; i < catalog->entries[kind]->len; i++)
            if (g_rand_boolean(random))
                hc_sweep_keep(sweep, kind, catalog->entries[kind]->pdata[i]);
}

static void assert_same_time(void *line, void *ns, void *others)
{
    ck_assert_msg(g_hash_table_lookup(others, line) == ns, "%s", (const char *)line);
}

START_TEST(a_log_that_forgets_loads_whole)
{
    enum { WINDOWS = 50 };
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    g_autoptr(GByteArray) log = g_byte_array_new();
    g_autoptr(GHashTable) written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) read = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct hc_catalog *catalog = hc_catalog_new();
    struct hc_log_writer *writer = hc_log_writer_new(catalog, 0);
    struct hc_window window;

    hc_window_init(&window);
    for (int i = 1; i <= WINDOWS; i++) {
        grow(catalog, &window, random);
        add_stacks(written, &window);
        hc_log_writer_flush(writer, &window, i < WINDOWS ? HC_FLUSH_NEWS : HC_FLUSH_LAST, log);
        hc_window_advance(&window);
        if (i == WINDOWS)
            break;

        struct hc_sweep *sweep = hc_sweep_begin(catalog);
        hc_window_keep(&window, sweep);
        keep_at_random(sweep, catalog, random);
        hc_sweep_trace(sweep);
        hc_log_writer_sweep(writer, sweep, log);
        hc_sweep_finish(sweep);
    }
    ck_assert_uint_lt(catalog->threads->len, WINDOWS / 2);

    g_autoptr(GError) error = NULL;
    struct hc_profile *loaded = load_bytes(log->data, log->len, &error);
    ck_assert_msg(loaded, "%s", error->message);
    ck_assert(loaded->sum.ended);
    ck_assert_uint_eq(loaded->catalog->threads->len, WINDOWS);
    ck_assert_uint_eq(loaded->sum.triggers->len, WINDOWS);
    ck_assert_uint_eq(loaded->sum.compiles->len, 3UL * WINDOWS);
    add_stacks(read, &loaded->sum);
    ck_assert_uint_eq(g_hash_table_size(read), g_hash_table_size(written));
    g_hash_table_foreach(written, assert_same_time, read);
    hc_profile_free(loaded);
    hc_window_clear(&window);
    hc_log_writer_free(writer);
    hc_catalog_free(catalog);
}

TEST_CASE("sweeps")
{
    tcase_add_loop_test(tests, with_nothing_kept_nothing_is_left, 0, 3);
    tcase_add_test(tests, a_kept_frame_keeps_its_stack_and_its_identity);
    tcase_add_test(tests, a_line_of_forks_shrinks_to_those_that_are_kept);
    tcase_add_test(tests, a_charge_stays_with_its_function);
    tcase_add_loop_test(tests, a_log_that_forgets_loads_whole, 0, 10);
}
