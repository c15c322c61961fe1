#include "collector/naming/fingerprints.h"

#include "collector/system/clock.h"

#include <sys/stat.h>

enum { MOST_FILE_BYTES = 16 << 20, MOST_FILES = 20000, PATIENCE_US = 10000 };

struct job {
    GAsyncQueue *finished; /* a reference: the job may outlast whoever asked for it */
    char *name;
    char *path;
    struct stat status;
    char *sha256; /* NULL if the file could not be read */
};

struct hc_fingerprints {
    struct hc_catalog *catalog;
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

struct hc_fingerprints *hc_fingerprints_new(struct hc_catalog *catalog)
{
    struct hc_fingerprints fingerprints = {
        .catalog = catalog,
        .seen = g_hash_table_new(NULL, NULL),
        .finished = g_async_queue_new_full(free_job),
    };

    return g_memdup2(&fingerprints, sizeof fingerprints);
}

void hc_fingerprints_free(struct hc_fingerprints *fingerprints)
{
    if (fingerprints->reader)
        g_thread_pool_free(fingerprints->reader, FALSE, FALSE);
    g_async_queue_unref(fingerprints->finished);
    g_hash_table_unref(fingerprints->seen);
    g_free(fingerprints);
}

static void notice_file(struct hc_fingerprints *fingerprints, const char *name, guint32 pid)
{
    bool is_absolute = g_path_is_absolute(name);

    /* Python's "<string>" and the like are no files, and a program can make any number of them. */
    if (*name == '<' && g_str_has_suffix(name, ">"))
        return;
    if (!*name || (!is_absolute && !pid) || g_hash_table_size(fingerprints->seen) >= MOST_FILES ||
        !g_hash_table_add(fingerprints->seen, (void *)name))
        return;

    /* With no thread to be had there are no fingerprints; GLib ends a caller who takes no error. */
    g_autoptr(GError) error = NULL;
    if (!fingerprints->reader)
        fingerprints->reader = g_thread_pool_new(do_job, NULL, 1, TRUE, &error);
    if (error)
        return;

    struct job job = {
        .finished = g_async_queue_ref(fingerprints->finished),
        .name = g_strdup(name),
        .path = is_absolute ? g_strdup(name) : g_strdup_printf("/proc/%u/cwd/%s", pid, name),
    };
    g_thread_pool_push(fingerprints->reader, g_memdup2(&job, sizeof job), NULL);
    fingerprints->unfinished++;
}

void hc_fingerprints_notice(struct hc_fingerprints *fingerprints, const struct hc_node *node,
                            guint32 pid)
{
    for (; node && node->index >= fingerprints->nodes_seen; node = node->parent) {
        if (node->line > 0 || node->object->line > 0)
            notice_file(fingerprints, node->object->file,
                        node->object->kind == HC_OBJECT_NATIVE ? 0 : pid);
        for (const struct hc_site *site = node->site; site; site = site->outer)
            notice_file(fingerprints, site->file, 0);
    }
    fingerprints->nodes_seen = fingerprints->catalog->nodes->len;
}

static gboolean is_dropped(void *name, void *unused G_GNUC_UNUSED, void *sweep)
{
    return !hc_sweep_is_text_kept(sweep, name);
}

void hc_fingerprints_sweep(struct hc_fingerprints *fingerprints, const struct hc_sweep *sweep)
{
    guint nodes_seen = 0;

    for (guint i = 0; i < fingerprints->catalog->nodes->len; i++)
        nodes_seen += hc_sweep_is_kept(sweep, HC_NODES, i);
    fingerprints->nodes_seen = nodes_seen;
    g_hash_table_foreach_remove(fingerprints->seen, is_dropped, (void *)sweep);
}

static void add_fingerprint(struct hc_catalog *catalog, const struct job *job)
{
    struct hc_fingerprint fingerprint = {
        .path = job->name,
        .size = job->status.st_size,
        .mtime_ns = hc_timespec_ns(job->status.st_mtim),
        .sha256 = job->sha256,
    };

    hc_catalog_add_fingerprint(catalog, &fingerprint);
}

void hc_fingerprints_gather(struct hc_fingerprints *fingerprints)
{
    gint64 deadline = hc_monotonic_us() + PATIENCE_US;

    for (; fingerprints->unfinished > 0; fingerprints->unfinished--) {
        gint64 left = deadline - hc_monotonic_us();
        struct job *job = g_async_queue_timeout_pop(fingerprints->finished, MAX(left, 0));

        if (!job)
            return;
        if (job->sha256)
            add_fingerprint(fingerprints->catalog, job);
        free_job(job);
    }
}
