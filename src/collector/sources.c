#include "collector/sources.h"

#include "collector/clock.h"

#include <sys/stat.h>

enum { MOST_FILE_BYTES = 16 << 20, MOST_FILES = 20000, PATIENCE_US = 10000 };

struct job {
    GAsyncQueue *finished; /* a reference: the job may outlast whoever asked for it */
    char *name;
    char *path;
    struct stat status;
    char *sha256; /* NULL if the file could not be read */
};

struct hc_sources {
    struct hc_profile *profile;
    GHashTable *seen; /* the profile's texts */
    guint nodes_seen;
    GThreadPool *reader; /* NULL until there is a file */
    GAsyncQueue *finished;
    guint unfinished;
};

static void free_job(void *data)
{
    struct job *job = data;

    g_free(job->name);
    g_free(job->path);
    g_free(job->sha256);
    g_free(job);
}

static bool is_source(const struct stat *status)
{
    return S_ISREG(status->st_mode) && status->st_size > 0 && status->st_size <= MOST_FILE_BYTES;
}

static void hash_file(struct job *job)
{
    g_autofree char *bytes = NULL;
    gsize size = 0;

    /* Merely opening a device can change it. */
    if (stat(job->path, &job->status) == 0 && is_source(&job->status) &&
        g_file_get_contents(job->path, &bytes, &size, NULL) && size == (gsize)job->status.st_size)
        job->sha256 = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)bytes, size);
}

static void do_job(void *data, void *context G_GNUC_UNUSED)
{
    struct job *job = data;
    g_autoptr(GAsyncQueue) finished = job->finished;

    hash_file(job);
    g_async_queue_push(finished, job);
}

struct hc_sources *hc_sources_new(struct hc_profile *profile)
{
    struct hc_sources sources = {
        .profile = profile,
        .seen = g_hash_table_new(NULL, NULL),
        .finished = g_async_queue_new_full(free_job),
    };

    return g_memdup2(&sources, sizeof sources);
}

void hc_sources_free(struct hc_sources *sources)
{
    if (sources->reader)
        g_thread_pool_free(sources->reader, FALSE, FALSE);
    g_async_queue_unref(sources->finished);
    g_hash_table_unref(sources->seen);
    g_free(sources);
}

static void notice_file(struct hc_sources *sources, const char *name, guint32 pid)
{
    bool is_absolute = g_path_is_absolute(name);

    if (!*name || (!is_absolute && !pid) || g_hash_table_size(sources->seen) >= MOST_FILES ||
        !g_hash_table_add(sources->seen, (void *)name))
        return;

    /* With no thread to be had there are no fingerprints; GLib ends a caller who takes no error. */
    g_autoptr(GError) error = NULL;
    if (!sources->reader)
        sources->reader = g_thread_pool_new(do_job, NULL, 1, TRUE, &error);
    if (error)
        return;

    struct job job = {
        .finished = g_async_queue_ref(sources->finished),
        .name = g_strdup(name),
        .path = is_absolute ? g_strdup(name) : g_strdup_printf("/proc/%u/cwd/%s", pid, name),
    };
    g_thread_pool_push(sources->reader, g_memdup2(&job, sizeof job), NULL);
    sources->unfinished++;
}

void hc_sources_notice(struct hc_sources *sources, const struct hc_node *node, guint32 pid)
{
    for (; node && node->index >= sources->nodes_seen; node = node->parent) {
        if (node->line > 0 || node->object->line > 0)
            notice_file(sources, node->object->file,
                        node->object->kind == HC_OBJECT_NATIVE ? 0 : pid);
        for (const struct hc_site *site = node->site; site; site = site->outer)
            notice_file(sources, site->file, 0);
    }
    sources->nodes_seen = sources->profile->nodes->len;
}

static void add_fingerprint(struct hc_profile *profile, const struct job *job)
{
    struct hc_fingerprint fingerprint = {
        .path = job->name,
        .size = job->status.st_size,
        .mtime_ns = hc_timespec_ns(job->status.st_mtim),
        .sha256 = job->sha256,
    };

    hc_profile_add_fingerprint(profile, &fingerprint);
}

void hc_sources_gather(struct hc_sources *sources)
{
    gint64 deadline = g_get_monotonic_time() + PATIENCE_US;

    for (; sources->unfinished > 0; sources->unfinished--) {
        gint64 left = deadline - g_get_monotonic_time();
        struct job *job = g_async_queue_timeout_pop(sources->finished, MAX(left, 0));

        if (!job)
            return;
        if (job->sha256)
            add_fingerprint(sources->profile, job);
        free_job(job);
    }
}
