#include "top/logs.h"

#include "support/known.h"

#include <check.h>

struct known_log known_log_open(const char *path)
{
    struct hc_profile *profile = known_empty_profile();
    struct known_log log = {profile, hc_log_writer_new(profile), fopen(path, "we")};

    ck_assert_ptr_nonnull(log.file);
    profile->run.ended = false;
    hc_profile_set(profile, 0, HC_PARENT2, 0);
    return log;
}

void known_log_flush(struct known_log *log, enum hc_flush what)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();

    hc_log_writer_flush(log->writer, what, bytes);
    fwrite(bytes->data, 1, bytes->len, log->file);
    hc_profile_compact(log->profile);
}

void known_log_end(struct known_log *log)
{
    log->profile->run.ended = true;
    known_log_flush(log, HC_FLUSH_FINAL);
    hc_log_writer_free(log->writer);
    ck_assert_int_eq(fclose(log->file), 0);
}

static void fire(struct hc_profile *profile, const char *name)
{
    hc_profile_add_trigger(profile,
                           &(struct hc_trigger){.time_ns = profile->run.wall_ns + 100000000,
                                                .object = known_object(profile, name),
                                                .share = 0.25});
}

void write_phases(const char *path, const char *early, const char *late)
{
    struct known_log log = known_log_open(path);
    g_autofree char *direct = g_strconcat("main|", early, NULL);
    g_autofree char *left = g_strconcat("main|left|", late, "|", late, NULL);
    g_autofree char *right = g_strconcat("main|right|", late, NULL);

    fire(log.profile, early);
    for (int flush = 0; flush < 10; flush++) {
        known_samples(log.profile, direct, 50, HC_STACK_WHOLE);
        known_log_flush(&log, HC_FLUSH_NEWS);
    }
    fire(log.profile, late);
    for (int flush = 0; flush < 5; flush++) {
        known_samples(log.profile, left, 40, HC_STACK_WHOLE);
        known_samples(log.profile, right, 10, HC_STACK_WHOLE);
        known_log_flush(&log, HC_FLUSH_NEWS);
    }
    known_log_end(&log);
}
