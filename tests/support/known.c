#include "support/known.h"

#include "support/support.h"

struct hc_profile *known_empty_profile(void)
{
    static GSList *kept;
    struct hc_profile *profile = hc_profile_new();

    kept = g_slist_prepend(kept, profile);
    profile->run = (struct hc_run){.command = hc_profile_text(profile, "demo"),
                                   .period_ns = KNOWN_PERIOD_NS,
                                   .has_kernel_times = true,
                                   .ended = true};
    hc_profile_add_thread(profile, hc_profile_add_process(profile, NULL, 70, "demo"), 70, "first");
    return profile;
}

struct hc_object *known_object(struct hc_profile *profile, const char *name)
{
    const struct hc_module *module = hc_profile_module(profile, "libdemo.so", "/libdemo.so", "");

    return hc_profile_object(
        profile, &(struct hc_object){.name = name, .module = module, .file = "demo.c", .line = 7});
}

void known_row(struct hc_profile *profile, const struct hc_node *node, struct hc_weight weight)
{
    struct hc_row row = {.node = node,
                         .thread = profile->threads->pdata[profile->threads->len - 1],
                         .weight = weight};

    hc_profile_add_row(profile, &row);
    profile->run.user_ns += weight.cpu_ns;
    profile->run.wall_ns += weight.cpu_ns;
}

const struct hc_node *known_call(struct hc_profile *profile, const struct hc_node *caller,
                                 const struct hc_object *like, guint32 line)
{
    return hc_profile_node(profile, caller, hc_profile_object(profile, like), line, NULL,
                           HC_STACK_WHOLE);
}

void known_samples(struct hc_profile *profile, const char *stack, guint64 count,
                   enum hc_stack_end end)
{
    g_auto(GStrv) names = g_strsplit(stack, "|", -1);
    const struct hc_node *node = NULL;

    for (char **name = names; *name; name++)
        node = hc_profile_node(profile, node, known_object(profile, *name), 0, NULL, end);
    known_row(profile, node, known_weight(count));
}

struct hc_profile *known_profile(void)
{
    struct hc_profile *profile = known_empty_profile();
    struct hc_object *parse = known_object(profile, "parse");

    known_samples(profile, "main", 50, HC_STACK_WHOLE);
    known_samples(profile, "main|parse", 200, HC_STACK_WHOLE);
    known_samples(profile, "main|walk|walk|walk", 150, HC_STACK_WHOLE);
    known_samples(profile, "main|walk|walk|parse", 100, HC_STACK_WHOLE);
    hc_profile_add_trigger(profile, &(struct hc_trigger){.time_ns = 310000000, .object = parse});
    hc_profile_add_trigger(profile, &(struct hc_trigger){.time_ns = 900000000, .object = parse});
    parse->charge = 50;
    parse->share = 0.5;
    profile->has_charges = true;
    return profile;
}

struct known_log known_log_open(const char *path, struct hc_profile *profile)
{
    struct known_log log = {profile, hc_log_writer_new(profile), fopen(path, "we")};

    ck_assert_ptr_nonnull(log.file);
    profile->run.ended = false;
    return log;
}

static void flush_log(struct known_log *log, enum hc_flush what)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();

    hc_log_writer_flush(log->writer, what, bytes);
    fwrite(bytes->data, 1, bytes->len, log->file);
}

void known_log_flush(struct known_log *log)
{
    flush_log(log, HC_FLUSH_NEWS);
    hc_profile_compact(log->profile);
}

void known_log_end(struct known_log *log)
{
    log->profile->run.ended = true;
    flush_log(log, HC_FLUSH_FINAL);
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
