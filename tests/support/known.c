#include "support/known.h"

#include "support/support.h"

struct hc_profile *known_empty_profile(void)
{
    static GSList *kept;
    struct hc_profile *profile = hc_profile_new();

    kept = g_slist_prepend(kept, profile);
    profile->sum.command = hc_catalog_text(profile->catalog, "demo");
    profile->sum.period_ns = KNOWN_PERIOD_NS;
    profile->sum.has_kernel_times = profile->sum.ended = true;
    hc_catalog_add_thread(profile->catalog,
                          hc_catalog_add_process(profile->catalog, NULL, 70, "demo"), 70, "first");
    return profile;
}

const struct hc_object *known_object(struct hc_profile *profile, const char *name)
{
    const struct hc_module *module =
        hc_catalog_module(profile->catalog, "libdemo.so", "/libdemo.so", "");

    return hc_catalog_object(
        profile->catalog,
        &(struct hc_object){.name = name, .module = module, .file = "demo.c", .line = 7});
}

void known_row(struct hc_profile *profile, const struct hc_node *node, struct hc_weight weight)
{
    struct hc_sample row = {
        .node = node,
        .thread = profile->catalog->threads->pdata[profile->catalog->threads->len - 1],
        .weight = weight};

    hc_window_add_sample(&profile->sum, &row);
    profile->sum.user_ns += weight.cpu_ns;
    profile->sum.wall_ns += weight.cpu_ns;
}

const struct hc_node *known_call(struct hc_profile *profile, const struct hc_node *caller,
                                 const struct hc_object *like, guint32 line)
{
    return hc_catalog_node(profile->catalog, caller, hc_catalog_object(profile->catalog, like),
                           line, NULL, HC_STACK_WHOLE);
}

void known_samples(struct hc_profile *profile, const char *stack, guint64 count,
                   enum hc_stack_end end)
{
    g_auto(GStrv) names = g_strsplit(stack, "|", -1);
    const struct hc_node *node = NULL;

    for (char **name = names; *name; name++)
        node = hc_catalog_node(profile->catalog, node, known_object(profile, *name), 0, NULL, end);
    known_row(profile, node, known_weight(count));
}

void known_charge(struct hc_profile *profile, const struct hc_object *object, double charge,
                  double share)
{
    if (!profile->sum.charges)
        profile->sum.charges = g_array_new(FALSE, FALSE, sizeof(struct hc_charge));
    g_array_append_vals(profile->sum.charges, (&(struct hc_charge){object, charge, share}), 1);
}

const struct hc_compile *known_compile(struct hc_profile *profile, const struct hc_compile *like)
{
    const struct hc_compile *compile = hc_catalog_add_compile(profile->catalog, like);

    g_ptr_array_add(profile->sum.compiles, (void *)compile);
    return compile;
}

void known_freed(struct hc_profile *profile, const struct hc_compile *compile, guint64 time_ns)
{
    hc_catalog_free_compile(profile->catalog, compile, time_ns);
    g_ptr_array_add(profile->sum.freed_compiles, (void *)compile);
}

struct hc_profile *known_profile(void)
{
    struct hc_profile *profile = known_empty_profile();
    const struct hc_object *parse = known_object(profile, "parse");

    known_samples(profile, "main", 50, HC_STACK_WHOLE);
    known_samples(profile, "main|parse", 200, HC_STACK_WHOLE);
    known_samples(profile, "main|walk|walk|walk", 150, HC_STACK_WHOLE);
    known_samples(profile, "main|walk|walk|parse", 100, HC_STACK_WHOLE);
    g_array_append_vals(profile->sum.triggers,
                        &(struct hc_trigger){.time_ns = 310000000, .object = parse}, 1);
    g_array_append_vals(profile->sum.triggers,
                        &(struct hc_trigger){.time_ns = 900000000, .object = parse}, 1);
    known_charge(profile, parse, 50, 0.5);
    return profile;
}

struct known_log known_log_open(const char *path, struct hc_profile *profile)
{
    struct known_log log = {profile, hc_log_writer_new(profile->catalog, 0),
                            .file = fopen(path, "we")};

    ck_assert_ptr_nonnull(log.file);
    profile->sum.ended = false;
    return log;
}

static void flush_log(struct known_log *log, enum hc_flush what)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    struct hc_window window;

    hc_window_init(&window);
    hc_window_add(&window, &log->profile->sum);
    g_ptr_array_extend(window.processes, log->profile->catalog->processes, NULL, NULL);
    for (guint i = 0; i < window.samples->len; i++)
        if (hc_window_sample(&window, i)->time_ns == 0)
            g_array_index(window.samples, struct hc_sample, i).time_ns = window.wall_ns;
    log->flushed_ns = window.wall_ns;
    hc_log_writer_flush(log->writer, &window, what, bytes);
    hc_window_clear(&window);
    fwrite(bytes->data, 1, bytes->len, log->file);
}

void known_log_flush(struct known_log *log)
{
    flush_log(log, HC_FLUSH_NEWS);

    struct hc_window *sum = &log->profile->sum;
    hc_window_advance(sum);
    sum->start_ns = 0;
    sum->wall_ns = log->flushed_ns;
}

void known_log_end(struct known_log *log)
{
    log->profile->sum.ended = true;
    flush_log(log, HC_FLUSH_LAST);
    hc_log_writer_free(log->writer);
    ck_assert_int_eq(fclose(log->file), 0);
}

void known_write_log_to(const char *path, struct hc_profile *profile)
{
    struct known_log log = known_log_open(path, profile);

    known_log_end(&log);
}

void known_write_log(struct hc_profile *profile)
{
    known_write_log_to("log", profile);
}

const char *known_view(const char *arguments)
{
    struct outcome outcome = shell("\"$HOTCHARGE\" %s log", arguments);

    ck_assert_msg(outcome.status == 0, "status %d: %.2000s", outcome.status, outcome.err);
    return outcome.out + strcspn(outcome.out, "\n") + 1;
}
