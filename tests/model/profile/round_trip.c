/* round_trip.c - a log gives back the profile that it was written from, and logs merge. */
#include "model/profile/example.h"

#include "model/jitlog/reader.h"
#include "support/known.h"
#include "support/support.h"

#include <math.h>

#define INDEX(thing) ((thing) ? (int)(thing)->index : -1)

/* Prints one line for each of `items`, which the arguments know as `it`. */
#define LIST(type, items, ...)                                                                     \
    for (guint i = 0; i < (items)->len; i++) {                                                     \
        const struct type *it = (items)->pdata[i];                                                 \
        g_string_append_printf(text, "\n" #type " " __VA_ARGS__);                                  \
    }

/* Everything but machine code. */
static char *describe(const struct hc_profile *profile)
{
    const struct hc_window *run = &profile->sum;
    GString *text = g_string_new(run->command);
    g_string_append_printf(text, " %lu %lu %lu %lu %d %d %d %a %u", run->period_ns, run->wall_ns,
                           run->user_ns, run->system_ns, run->has_kernel_times, run->ended,
                           !!profile->sum.charges, profile->sum.settings[HC_WATERMARK],
                           profile->sum.setting_changes->len);
    LIST(hc_module, profile->catalog->modules, "%s|%s|%s", it->name, it->path, it->build_id)
    LIST(hc_object, profile->catalog->objects, "%d %s|%s %d %u %lu %lu %d", it->kind, it->name,
         it->file, INDEX(it->module), it->line, it->start, it->end, INDEX(it->origin))
    LIST(hc_site, profile->catalog->sites, "%s|%s %u %d", it->inlined, it->file, it->line,
         INDEX(it->outer))
    LIST(hc_fingerprint, profile->catalog->fingerprints, "%s %lu %lu %s", it->path, it->size,
         it->mtime_ns, it->sha256)
    LIST(hc_node, profile->catalog->nodes, "%d %d %d %u %d", INDEX(it->parent), INDEX(it->object),
         INDEX(it->site), it->line, it->end)
    LIST(hc_process, profile->catalog->processes, "%d %u %s", INDEX(it->parent), it->pid,
         it->command)
    LIST(hc_thread, profile->catalog->threads, "%d %u %s", INDEX(it->process), it->tid, it->name)
    LIST(hc_compile, profile->sum.compiles, "%d %lu %lu %d %s %lu %lu %d %d %d %lu",
         INDEX(it->object), it->begin_ns, it->cost_ns, it->done, it->reason, it->start, it->end,
         INDEX(it->jit_object), INDEX(it->replaces), it->freed, it->freed_ns)
    LIST(hc_run_note, profile->sum.losses.all, "%s %lu", it->key, it->count)
    LIST(hc_run_note, profile->sum.notes.all, "%s %s %lu", it->key, it->detail, it->count)
    for (guint i = 0; i < profile->sum.triggers->len; i++) {
        const struct hc_trigger *it = &g_array_index(profile->sum.triggers, struct hc_trigger, i);
        g_string_append_printf(text, "\ntrigger %lu %d %d %a %a %d", it->time_ns, INDEX(it->object),
                               INDEX(it->process), it->charge, it->share, it->cause);
    }
    g_autoptr(GArray) sums = hc_window_group_samples(&profile->sum);
    for (guint i = 0; i < sums->len; i++) {
        const struct hc_sample *it = &g_array_index(sums, struct hc_sample, i);
        g_string_append_printf(text, "\nsample %lu %d %d %lu %lu", it->time_ns, INDEX(it->node),
                               INDEX(it->thread), it->weight.cpu_ns, it->address);
    }
    for (guint i = 0; i < profile->sum.charges->len; i++) {
        const struct hc_charge *it = &g_array_index(profile->sum.charges, struct hc_charge, i);
        if (it->charge > 0)
            g_string_append_printf(text, "\ncharge %d %a %a", INDEX(it->object), it->charge,
                                   it->share);
    }
    return g_string_free(text, FALSE);
}

static bool add_counter(const struct hc_jitlog_record *record, void *sum,
                        G_GNUC_UNUSED GError **error)
{
    if (record->mark == HC_MARK_COUNTER)
        *(guint64 *)sum += record->counter.count;
    return true;
}

static void assert_has_code(const struct hc_profile *loaded)
{
    g_autoptr(GBytes) code = example_code();
    for (guint i = 0; i < loaded->sum.compiles->len; i++) {
        const struct hc_compile *compile = loaded->sum.compiles->pdata[i];
        if (compile->done)
            ck_assert(compile->code && g_bytes_equal(compile->code, code));
        else
            ck_assert_ptr_null(compile->code);
    }
}

static void assert_log_holds(const GByteArray *log, const struct hc_profile *profile)
{
    struct hc_profile *loaded = load_bytes(log->data, log->len, NULL);
    ck_assert_ptr_nonnull(loaded);
    g_autofree char *written = describe(profile);
    g_autofree char *read = describe(loaded);
    ck_assert_msg(strcmp(written, read) == 0, "wrote %.1900s\nread %.1900s", written, read);
    assert_has_code(loaded);
    hc_profile_free(loaded);

    guint64 counted = 0;
    struct hc_jitlog_reader *reader = hc_jitlog_reader_new(add_counter, &counted);
    ck_assert(hc_jitlog_reader_feed(reader, log->data, log->len, NULL));
    ck_assert_uint_eq(counted, profile->sum.sampled.count);
    hc_jitlog_reader_free(reader);
}

START_TEST(a_log_gives_its_profile_back)
{
    struct hc_profile *profile = hc_profile_new();
    g_autoptr(GByteArray) log = record_run(profile, _i);
    assert_log_holds(log, profile);
    hc_profile_free(profile);
}

START_TEST(a_snapshot_in_mid_run_adds_up_flushes_and_counts_recursion_once)
{
    struct hc_catalog *catalog = hc_catalog_new();
    struct hc_log_writer *writer = hc_log_writer_new(catalog, 0);
    g_autoptr(GByteArray) log = g_byte_array_new();
    struct hc_sample sample = {.weight = {5, 5}};
    struct hc_window window;
    hc_window_init(&window);
    for (const char *const *name = (const char *[]){"f", "g", "f", NULL}; *name; name++) {
        const struct hc_object *object =
            hc_catalog_object(catalog, &(struct hc_object){.name = *name});
        sample.node = hc_catalog_node(catalog, sample.node, object, 0, NULL, HC_STACK_WHOLE);
        hc_window_add_sample(&window, &sample);
        window.charges = g_array_new(FALSE, FALSE, sizeof(struct hc_charge));
        for (guint i = 0; i < catalog->objects->len; i++)
            g_array_append_vals(window.charges,
                                (&(struct hc_charge){catalog->objects->pdata[i], 1, 1}), 1);
        g_byte_array_set_size(log, 0);
        hc_log_writer_flush(writer, &window, HC_FLUSH_NEWS, log);
        hc_window_advance(&window);
    }
    ck_assert_ptr_nonnull(memmem(log->data, log->len, ",f,10,15,", strlen(",f,10,15,")));
    ck_assert_ptr_nonnull(memmem(log->data, log->len, ",g,5,10,", strlen(",g,5,10,")));
    hc_window_clear(&window);
    hc_log_writer_free(writer);
    hc_catalog_free(catalog);
}

/* None of the optional ops and arguments, and some that nobody knows. */
static GByteArray *plain_log(const char *first_object, const char *second_object)
{
    return log_of((const char *[]){
        "hc_meta,format,1", "hc_meta,colour,red", "hc_future,1,2", first_object, second_object,
        "hc_process,1,0,42,prog", "hc_thread,1,1,42,prog", "hc_tick,50", "hc_node,1,0,5,0,extra",
        "hc_node,2,1,9,0,7", "hc_samples,2,3,1,3000,more", "hc_trigger,60,9,f,1.5",
        "hc_snapshot,70,3,2", "hc_charge,9,f,3,3,2.5,0.75", "hc_end,80", NULL});
}

START_TEST(a_plain_log_from_another_writer_is_read)
{
    g_autoptr(GByteArray) log = plain_log("hc_object,5,native,main,,0,0x0,0x0,1",
                                          "hc_object,9,interp,f%2Cg,a.lua,3,0x10,0x20");
    struct hc_profile *profile = load_bytes(log->data, log->len, NULL);
    const struct hc_node *node = profile->catalog->nodes->pdata[1];
    ck_assert_str_eq(node->object->name, "f,g");
    ck_assert_double_eq(g_array_index(profile->sum.charges, struct hc_charge, 0).share, 0.75);
    ck_assert_uint_eq(hc_window_sample(&profile->sum, 0)->weight.cpu_ns, 3000);
    ck_assert_str_eq(profile->sum.command, "prog");
    ck_assert_uint_eq(profile->sum.wall_ns, 80);
    ck_assert_uint_eq(hc_profile_lost(profile), 2);
    ck_assert(profile->sum.ended && !profile->sum.has_kernel_times);
    ck_assert(isnan(g_array_index(profile->sum.triggers, struct hc_trigger, 0).share));
    hc_profile_free(profile);
}

START_TEST(merging_matches_functions_across_addresses_gzip_and_stdin)
{
    g_autoptr(GByteArray) one =
        plain_log("hc_object,5,native,f,,0,0x10,0x20", "hc_object,9,native,f,,0,0x30,0x40");
    g_autoptr(GByteArray) other =
        plain_log("hc_object,5,native,f,,0,0x110,0x120", "hc_object,9,native,f,,0,0x130,0x140");
    save("one", one);
    save("other", other);
    ck_assert_int_eq(shell("gzip other").status, 0);
    ck_assert_ptr_nonnull(freopen("other.gz", "r", stdin));
    struct hc_profile *profile =
        hc_profile_load((const char *[]){"one", "other.gz", "-", NULL}, NULL, NULL);
    ck_assert_uint_eq(profile->catalog->objects->len, 2);
    ck_assert_uint_eq(profile->catalog->nodes->len, 2);
    ck_assert_uint_eq(profile->sum.sampled.count, 9);
    ck_assert_uint_eq(profile->sum.wall_ns, 240);
    ck_assert_uint_eq(hc_profile_lost(profile), 6);
    ck_assert(profile->sum.ended && !profile->sum.charges);
    hc_profile_free(profile);
}

START_TEST(a_flush_can_be_loaded_as_sums)
{
    struct hc_profile *written = known_empty_profile();
    for (guint i = 0; i < 100; i++) {
        known_samples(written, i % 4 ? "main|often" : "main|seldom", 1, HC_STACK_WHOLE);
        g_array_index(written->sum.samples, struct hc_sample, i).time_ns = written->sum.wall_ns;
    }
    known_write_log(written);

    struct hc_profile *each = hc_profile_load((const char *[]){"log", NULL}, NULL, NULL);
    struct hc_profile *sums = hc_profile_load_sums((const char *[]){"log", NULL}, NULL, NULL);
    g_autoptr(GArray) expected = hc_window_sum_samples(&each->sum);
    ck_assert_uint_eq(each->sum.samples->len, 100);
    ck_assert_uint_eq(sums->sum.samples->len, 2);
    ck_assert_uint_eq(expected->len, 2);
    for (guint i = 0; i < 2; i++)
        ck_assert_mem_eq(&hc_window_sample(&sums->sum, i)->weight,
                         &g_array_index(expected, struct hc_sample, i).weight,
                         sizeof(struct hc_weight));
    hc_profile_free(each);
    hc_profile_free(sums);
}

TEST_CASE("round_trip")
{
    tcase_add_test(tests, a_flush_can_be_loaded_as_sums);
    tcase_add_loop_test(tests, a_log_gives_its_profile_back, 0, 20);
    tcase_add_test(tests, a_snapshot_in_mid_run_adds_up_flushes_and_counts_recursion_once);
    tcase_add_test(tests, a_plain_log_from_another_writer_is_read);
    tcase_add_test(tests, merging_matches_functions_across_addresses_gzip_and_stdin);
}
