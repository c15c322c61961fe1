/* round_trip.c - a log gives back the profile that it was written from, and logs merge. */
#include "profile/example.h"

#include "jitlog/reader.h"
#include "support/support.h"

#include <math.h>

#define INDEX(thing) ((thing) ? (int)(thing)->index : -1)

/* Prints one line for each of `items`, which the arguments know as `it`. */
#define LIST(type, items, ...)                                                                     \
    for (guint i = 0; i < (items)->len; i++) {                                                     \
        const struct type *it = (items)->pdata[i];                                                 \
        g_string_append_printf(text, "\n" #type " " __VA_ARGS__);                                  \
    }

/* Everything but the rows' times, which a log rounds, and machine code, which compacting frees. */
static char *describe(const struct hc_profile *profile)
{
    const struct hc_run *run = &profile->run;
    GString *text = g_string_new(run->command);
    g_string_append_printf(text, " %lu %lu %lu %lu %d %d %d %a %u", run->period_ns, run->wall_ns,
                           run->user_ns, run->system_ns, run->has_kernel_times, run->ended,
                           profile->has_charges, profile->settings[HC_WATERMARK],
                           profile->setting_changes->len);
    LIST(hc_module, profile->modules, "%s|%s|%s", it->name, it->path, it->build_id)
    LIST(hc_object, profile->objects, "%d %s|%s %d %u %lu %lu %d %a %a", it->kind, it->name,
         it->file, INDEX(it->module), it->line, it->start, it->end, INDEX(it->origin), it->charge,
         it->share)
    LIST(hc_site, profile->sites, "%s|%s %u %d", it->inlined, it->file, it->line, INDEX(it->outer))
    LIST(hc_fingerprint, profile->fingerprints, "%s %lu %lu %s", it->path, it->size, it->mtime_ns,
         it->sha256)
    LIST(hc_node, profile->nodes, "%d %d %d %u %d %lu %lu", INDEX(it->parent), INDEX(it->object),
         INDEX(it->site), it->line, it->end, it->self.count, it->self.cpu_ns)
    LIST(hc_process, profile->processes, "%d %u %s", INDEX(it->parent), it->pid, it->command)
    LIST(hc_thread, profile->threads, "%d %u %s", INDEX(it->process), it->tid, it->name)
    LIST(hc_compile, profile->compiles, "%d %lu %lu %d %s %lu %lu %d %d %d %lu", INDEX(it->object),
         it->begin_ns, it->cost_ns, it->done, it->reason, it->start, it->end, INDEX(it->jit_object),
         INDEX(it->replaces), it->freed, it->freed_ns)
    LIST(hc_loss, profile->losses, "%s %lu", it->cause, it->count)
    LIST(hc_run_note, profile->notes, "%s %s %lu", it->key, it->detail, it->count)
    for (guint i = 0; i < profile->triggers->len; i++) {
        const struct hc_trigger *it = &g_array_index(profile->triggers, struct hc_trigger, i);
        g_string_append_printf(text, "\ntrigger %lu %d %d %a %a", it->time_ns, INDEX(it->object),
                               INDEX(it->process), it->charge, it->share);
    }
    g_autoptr(GArray) sums = hc_profile_sum_rows(profile, 0);
    for (guint i = 0; i < sums->len; i++) {
        const struct hc_row *it = &g_array_index(sums, struct hc_row, i);
        g_string_append_printf(text, "\nrow %d %d %lu", INDEX(it->node), INDEX(it->thread),
                               it->weight.cpu_ns);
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

static void assert_code_from(const struct hc_profile *loaded, guint first_with_code)
{
    g_autoptr(GBytes) code = example_code();
    for (guint i = 0; i < loaded->compiles->len; i++) {
        const struct hc_compile *compile = loaded->compiles->pdata[i];
        if (compile->done && i >= first_with_code)
            ck_assert(compile->code && g_bytes_equal(compile->code, code));
        else
            ck_assert_ptr_null(compile->code);
    }
}

static void assert_log_holds(const GByteArray *log, const struct hc_profile *profile,
                             guint first_with_code)
{
    struct hc_profile *loaded = load_bytes(log->data, log->len, NULL);
    ck_assert_ptr_nonnull(loaded);
    g_autofree char *written = describe(profile);
    g_autofree char *read = describe(loaded);
    ck_assert_msg(strcmp(written, read) == 0, "wrote %.1900s\nread %.1900s", written, read);
    assert_code_from(loaded, first_with_code);
    hc_profile_free(loaded);

    guint64 counted = 0;
    struct hc_jitlog_reader *reader = hc_jitlog_reader_new(add_counter, &counted);
    ck_assert(hc_jitlog_reader_feed(reader, log->data, log->len, NULL));
    ck_assert_uint_eq(counted, profile->sampled.count);
    hc_jitlog_reader_free(reader);
}

START_TEST(a_log_gives_its_profile_back)
{
    struct hc_profile *profile = hc_profile_new();
    g_autoptr(GByteArray) log = record_run(profile, _i);
    assert_log_holds(log, profile, 0);
    hc_profile_free(profile);
}

START_TEST(compacting_loses_nothing_for_early_and_late_writers)
{
    enum { ROUNDS = 30, ROWS_A_ROUND = 3000 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct hc_profile *profile = hc_profile_new();
    struct hc_log_writer *writers[] = {hc_log_writer_new(profile), hc_log_writer_new(profile)};
    GByteArray *logs[] = {g_byte_array_new(), g_byte_array_new()};
    guint first_with_code[] = {0, 0}; /* the late writer misses code that was freed before it */
    for (int round = 0; round < ROUNDS; round++) {
        grow(profile, random);
        struct hc_row row = g_array_index(profile->rows, struct hc_row, round);
        for (int i = 0; i < ROWS_A_ROUND; i++)
            hc_profile_add_row(profile, &row);
        for (int i = 0; i <= (round > ROUNDS / 2); i++)
            hc_log_writer_flush(writers[i], HC_FLUSH_SNAPSHOT, logs[i]);
        hc_profile_compact(profile);
        if (round <= ROUNDS / 2)
            first_with_code[1] = profile->compiles->len;
        ck_assert_uint_lt(profile->rows->len, 2 * ROWS_A_ROUND);
    }
    profile->run.ended = true;
    for (int i = 0; i < 2; i++) {
        hc_log_writer_flush(writers[i], HC_FLUSH_FINAL, logs[i]);
        assert_log_holds(logs[i], profile, first_with_code[i]);
        hc_log_writer_free(writers[i]);
        g_byte_array_unref(logs[i]);
    }
    hc_profile_free(profile);
}

START_TEST(a_snapshot_in_mid_run_adds_up_flushes_and_counts_recursion_once)
{
    struct hc_profile *profile = hc_profile_new();
    struct hc_log_writer *writer = hc_log_writer_new(profile);
    g_autoptr(GByteArray) log = g_byte_array_new();
    struct hc_row row = {.thread = hc_profile_add_thread(
                             profile, hc_profile_add_process(profile, NULL, 1, ""), 1, ""),
                         .weight = {5, 5}};
    profile->has_charges = true;
    for (const char *const *name = (const char *[]){"f", "g", "f", NULL}; *name; name++) {
        struct hc_object *object = hc_profile_object(profile, &(struct hc_object){.name = *name});
        row.node = hc_profile_node(profile, row.node, object, 0, NULL, HC_STACK_WHOLE);
        hc_profile_add_row(profile, &row);
        g_byte_array_set_size(log, 0);
        hc_log_writer_flush(writer, HC_FLUSH_SNAPSHOT, log);
    }
    ck_assert_ptr_nonnull(memmem(log->data, log->len, ",f,10,15,", strlen(",f,10,15,")));
    ck_assert_ptr_nonnull(memmem(log->data, log->len, ",g,5,10,", strlen(",g,5,10,")));
    hc_log_writer_free(writer);
    hc_profile_free(profile);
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
    const struct hc_node *node = profile->nodes->pdata[1];
    ck_assert_str_eq(node->object->name, "f,g");
    ck_assert_double_eq(node->object->share, 0.75);
    ck_assert_uint_eq(node->self.cpu_ns, 3000);
    ck_assert_str_eq(profile->run.command, "prog");
    ck_assert_uint_eq(profile->run.wall_ns, 80);
    ck_assert_uint_eq(hc_profile_lost(profile), 2);
    ck_assert(profile->run.ended && !profile->run.has_kernel_times);
    ck_assert(isnan(g_array_index(profile->triggers, struct hc_trigger, 0).share));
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
    ck_assert_uint_eq(profile->objects->len, 2);
    ck_assert_uint_eq(profile->nodes->len, 2);
    ck_assert_uint_eq(profile->sampled.count, 9);
    ck_assert_uint_eq(profile->run.wall_ns, 240);
    ck_assert_uint_eq(hc_profile_lost(profile), 6);
    ck_assert(profile->run.ended && !profile->has_charges);
    hc_profile_free(profile);
}

TEST_CASE("round_trip")
{
    tcase_add_loop_test(tests, a_log_gives_its_profile_back, 0, 20);
    tcase_add_test(tests, compacting_loses_nothing_for_early_and_late_writers);
    tcase_add_test(tests, a_snapshot_in_mid_run_adds_up_flushes_and_counts_recursion_once);
    tcase_add_test(tests, a_plain_log_from_another_writer_is_read);
    tcase_add_test(tests, merging_matches_functions_across_addresses_gzip_and_stdin);
}
