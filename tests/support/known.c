#include "support/known.h"

#include "profile/log_writer.h"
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

void known_samples(struct hc_profile *profile, const char *stack, guint64 count,
                   enum hc_stack_end end)
{
    g_auto(GStrv) names = g_strsplit(stack, "|", -1);
    struct hc_row row = {.thread = profile->threads->pdata[profile->threads->len - 1],
                         .weight = {count, count * KNOWN_PERIOD_NS}};

    for (char **name = names; *name; name++)
        row.node = hc_profile_node(profile, row.node, known_object(profile, *name), 0, NULL, end);
    hc_profile_add_row(profile, &row);
    profile->run.user_ns += row.weight.cpu_ns;
    profile->run.wall_ns += row.weight.cpu_ns;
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

void known_write_log_to(const char *path, const struct hc_profile *profile)
{
    struct hc_log_writer *writer = hc_log_writer_new(profile);
    g_autoptr(GByteArray) log = g_byte_array_new();

    hc_log_writer_flush(writer, HC_FLUSH_FINAL, log);
    hc_log_writer_free(writer);
    ck_assert(g_file_set_contents(path, (const char *)log->data, log->len, NULL));
}

void known_write_log(const struct hc_profile *profile)
{
    known_write_log_to("log", profile);
}

const char *known_view(const char *arguments)
{
    struct outcome outcome = shell("\"$HOTCHARGE\" %s log", arguments);

    ck_assert_msg(outcome.status == 0, "status %d: %.2000s", outcome.status, outcome.err);
    return outcome.out + strcspn(outcome.out, "\n") + 1;
}
