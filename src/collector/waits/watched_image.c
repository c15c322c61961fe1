#include "collector/waits/watched_image.h"

#include "collector/system/clock.h"

#include <stdio.h>
#include <sys/stat.h>

enum {
    REACH_IN_PERIODS = 4,
    RESTLESS_PERIODS = 12,
    STILLNESS_TO_GAP = 4, /* a thread that has been still for 1 s is left for 0.25 s */
    LISTING_GAP_NS_A_THREAD = 200 * 1000, /* which holds listing to a small part of a core */
};

struct hc_watched_image *hc_watched_image_new(pid_t pid, uint64_t since_ns,
                                              struct hc_symbols *symbols)
{
    struct hc_watched_image image = {
        .pid = pid,
        .since_ns = since_ns,
        .context.symbols = symbols,
        .threads = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)hc_watched_thread_free),
        .restless = g_array_new(FALSE, FALSE, sizeof(pid_t)),
        .must_list = true,
    };

    return g_memdup2(&image, sizeof image);
}

void hc_watched_image_free(struct hc_watched_image *image)
{
    g_hash_table_unref(image->threads);
    g_array_unref(image->restless);
    g_clear_pointer(&image->context.reader, hc_stack_reader_free);
    g_clear_pointer(&image->tasks, closedir);
    g_free(image->denial_text);
    g_free(image);
}

static struct hc_watched_thread *thread_of(const struct hc_watched_image *image, pid_t tid)
{
    return g_hash_table_lookup(image->threads, GINT_TO_POINTER(tid));
}

static struct hc_watched_thread *add_thread(struct hc_watched_image *image, pid_t tid)
{
    struct hc_watched_thread *thread = hc_watched_thread_new(image->pid, tid, image->since_ns);

    if (thread)
        g_hash_table_insert(image->threads, GINT_TO_POINTER(tid), thread);
    return thread;
}

/* The folder has a link for each thread, and two more. */
static bool has_other_count(const struct hc_watched_image *image, guint known)
{
    struct stat status;

    return image->tasks && fstat(dirfd(image->tasks), &status) == 0 && status.st_nlink != known + 2;
}

/* Returns false if it is too soon to, or the process is gone. */
static bool list_threads(struct hc_watched_image *image, uint64_t now_ns)
{
    if (now_ns - image->listed_ns <
        g_hash_table_size(image->threads) * (uint64_t)LISTING_GAP_NS_A_THREAD)
        return false;
    if (!image->tasks) {
        g_autofree char *path = g_strdup_printf("/proc/%d/task", image->pid);

        image->tasks = opendir(path);
    }
    if (!image->tasks)
        return false;
    rewinddir(image->tasks);
    for (const struct dirent *entry; (entry = readdir(image->tasks));) {
        pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);

        if (tid > 0 && !thread_of(image, tid))
            add_thread(image, tid);
    }
    image->listed_ns = now_ns;
    image->must_list = false;
    return true;
}

static uint64_t time_since_look(const struct hc_watched_thread *thread, uint64_t now_ns)
{
    return now_ns - MIN(thread->time_split.last.time_ns, now_ns);
}

/* While this stands still, no thread has run without being read since. */
static uint64_t unread_cpu_ns(const struct hc_watched_image *image)
{
    return image->cpu_ns - image->read_cpu_ns;
}

/* Adds the sleep of the looks that have passed the thread over. */
static void bring_up_to_date(const struct hc_watched_image *image, struct hc_watched_thread *thread)
{
    if (!thread->has_ended && thread->moved_ns && time_since_look(thread, image->all_known_ns) > 0)
        hc_watched_thread_stay(thread, image->all_known_ns);
}

/* Adds the thread to `read`, unless it is spared. */
static void look_if_due(struct hc_watched_image *image, struct hc_watched_thread *thread,
                        struct hc_pace pace, GPtrArray *read)
{
    uint64_t now_ns = image->looked_ns;
    uint64_t still_ns = now_ns - thread->moved_ns;
    uint64_t gap_ns = MIN(still_ns / STILLNESS_TO_GAP, pace.longest_gap_ns);
    bool is_known = hc_watched_thread_is_placed(thread, now_ns);

    if (thread->has_ended || (is_known && time_since_look(thread, now_ns) == 0))
        return;
    bring_up_to_date(image, thread);
    if (is_known && image->cpu_ns && thread->unread_cpu_ns == unread_cpu_ns(image)) {
        hc_watched_thread_stay(thread, now_ns);
        return;
    }
    if (is_known && !pace.takes_all && time_since_look(thread, now_ns) < gap_ns)
        return;
    g_ptr_array_add(read, thread);
    /* A look stands for more if the thread was left alone on purpose. */
    image->context.reach_ns = MAX(REACH_IN_PERIODS * pace.period_ns, is_known ? gap_ns : 0);

    uint64_t run_before_ns = thread->time_split.last.counts.run_ns;
    if (hc_watched_thread_look(thread, &image->context, now_ns)) {
        image->read_cpu_ns += thread->time_split.last.counts.run_ns - run_before_ns;
        image->changed_ns = MAX(image->changed_ns, thread->changed_ns);
        image->was_seen = true;
        return;
    }
    /* It ended at some time since the last look. */
    hc_watched_thread_end(thread, thread->place ? time_since_look(thread, now_ns) / 2 : 0,
                          image->context.reach_ns);
    image->must_list = true;
    image->changed_ns = now_ns;
    image->brief_threads +=
        thread->files.tid != image->pid && now_ns - thread->born_ns < 2 * pace.period_ns;
}

static void look_at_restless(struct hc_watched_image *image, struct hc_pace pace, GPtrArray *read)
{
    for (guint i = 0; i < image->restless->len; i++) {
        struct hc_watched_thread *thread =
            thread_of(image, g_array_index(image->restless, pid_t, i));

        if (thread)
            look_if_due(image, thread, pace, read);
    }
}

static void look_at_threads(struct hc_watched_image *image, struct hc_pace pace, GPtrArray *read)
{
    uint64_t now_ns = image->looked_ns;
    bool knows_all = true;
    GHashTableIter threads;

    g_array_set_size(image->restless, 0);
    g_hash_table_iter_init(&threads, image->threads);
    for (void *value; g_hash_table_iter_next(&threads, NULL, &value);) {
        struct hc_watched_thread *thread = value;

        look_if_due(image, thread, pace, read);
        knows_all &=
            thread->has_ended || (time_since_look(thread, now_ns) == 0 && !thread->retry_ns);
        if (now_ns - thread->moved_ns < RESTLESS_PERIODS * pace.period_ns)
            g_array_append_val(image->restless, thread->files.tid);
    }
    image->all_known_ns = knows_all ? now_ns : 0;
}

static guint count_live(const struct hc_watched_image *image)
{
    GHashTableIter threads;
    guint count = 0;

    g_hash_table_iter_init(&threads, image->threads);
    for (void *value; g_hash_table_iter_next(&threads, NULL, &value);) {
        const struct hc_watched_thread *thread = value;

        count += !thread->has_ended || thread->files.tid == image->pid; /* which stays listed */
    }
    return count;
}

void hc_watched_image_look(struct hc_watched_image *image, uint64_t now_ns, struct hc_pace pace)
{
    if (image->has_ended)
        return;

    g_autoptr(GPtrArray) read = g_ptr_array_new();
    uint64_t unread_before_ns = unread_cpu_ns(image);
    image->cpu_ns = hc_process_cpu_ns(image->pid);
    image->looked_ns = now_ns;
    look_at_restless(image, pace, read);

    /* If those explain all of the process's time, a crowd of others can be passed over. */
    bool is_explained = image->cpu_ns && unread_cpu_ns(image) == unread_before_ns;
    if (is_explained && image->all_known_ns && pace.longest_gap_ns > 0 && !pace.takes_all)
        image->all_known_ns = now_ns;
    else
        look_at_threads(image, pace, read);
    /* The known ones come first: if one has taken another's place, only its end shows that. */
    if (!image->must_list && !is_explained)
        image->must_list = has_other_count(image, count_live(image));
    if (image->must_list && list_threads(image, now_ns))
        look_at_threads(image, pace, read);
    for (guint i = 0; i < read->len; i++)
        ((struct hc_watched_thread *)read->pdata[i])->unread_cpu_ns = unread_cpu_ns(image);
    if (image->context.denial && !image->denial_text)
        image->denial_text = hc_explain_denial(image->pid, image->context.denial);
}

void hc_watched_image_pause(struct hc_watched_image *image, uint64_t now_ns)
{
    GHashTableIter threads;

    image->since_ns = now_ns;
    image->all_known_ns = 0;
    g_hash_table_iter_init(&threads, image->threads);
    for (void *thread; g_hash_table_iter_next(&threads, NULL, &thread);)
        ((struct hc_watched_thread *)thread)->is_counting = false;
}

/* How much of a thread's last moments was sleep is known only if it was asleep as they began. */
static void end_thread(const struct hc_watched_image *image, struct hc_watched_thread *thread,
                       uint64_t end_ns, uint64_t run_ns)
{
    bring_up_to_date(image, thread);

    uint64_t tail_ns = thread->place ? time_since_look(thread, end_ns) : 0;

    hc_watched_thread_end(thread, tail_ns - MIN(run_ns, tail_ns),
                          MAX(image->context.reach_ns, time_since_look(thread, image->looked_ns)));
}

void hc_watched_image_end_thread(struct hc_watched_image *image, pid_t tid, uint64_t end_ns)
{
    struct hc_watched_thread *thread = thread_of(image, tid);

    if (thread)
        end_thread(image, thread, end_ns, 0);
}

void hc_watched_image_end(struct hc_watched_image *image, uint64_t end_ns, uint64_t cpu_ns)
{
    GHashTableIter threads;

    image->has_ended = true;
    g_hash_table_iter_init(&threads, image->threads);
    for (void *tid, *thread; g_hash_table_iter_next(&threads, &tid, &thread);)
        end_thread(image, thread, end_ns,
                   GPOINTER_TO_INT(tid) == image->pid ? cpu_ns - MIN(image->cpu_ns, cpu_ns) : 0);
}

void hc_watched_image_inherit(struct hc_watched_image *image,
                              const struct hc_time_split *time_split)
{
    struct hc_watched_thread *thread = add_thread(image, image->pid);

    if (!thread)
        return;
    thread->time_split =
        (struct hc_time_split){.last = {time_split->last.time_ns, time_split->last.counts}};
    thread->is_counting = true;
}

/* One that has said that it is ending may still be there, and must not be found anew. */
static gboolean is_gone(void *tid, void *value, void *context)
{
    const struct hc_watched_thread *thread = value;
    const struct hc_watched_image *image = context;
    char name[16];

    if (!thread->has_ended || !image->tasks)
        return thread->has_ended;
    snprintf(name, sizeof name, "%d", GPOINTER_TO_INT(tid));
    return faccessat(dirfd(image->tasks), name, F_OK, 0) < 0;
}

void hc_watched_image_prune(struct hc_watched_image *image)
{
    g_hash_table_foreach_remove(image->threads, is_gone, image);
}
