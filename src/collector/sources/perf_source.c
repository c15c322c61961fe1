#include "collector/sources/perf_source.h"

#include "collector/sources/followed.h"
#include "collector/sources/perf_clocks.h"
#include "collector/system/clock.h"
#include "collector/system/procfs.h"
#include "collector/system/tasks.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/resource.h>

enum {
    REVIEW_MS = 200,
    NEWS_FOR_WAITS_MS = 40, /* no fork or exec wakes us, and waits are watched once we know of it */
    MOST_LISTINGS = 8,
    SHORTEST_TURN_NS = 100 * 1000,
};

struct hc_perf_source {
    pthread_t thread;
    int stop;  /* an eventfd */
    int ready; /* another */

    GMutex lock; /* guards the rest */
    struct hc_perf_rings rings;
    struct hc_perf_clocks clocks;
    struct hc_followed followed;
    bool is_ready;
    uint64_t next_review_ns;
};

static void show_readiness(struct hc_perf_source *source)
{
    bool is_ready = source->followed.run.queue.is_urgent;
    eventfd_t unused = 0;

    if (is_ready && !source->is_ready)
        eventfd_write(source->ready, 1);
    if (!is_ready && source->is_ready)
        eventfd_read(source->ready, &unused);
    source->is_ready = is_ready;
}

static bool read_rings(struct hc_perf_source *source)
{
    bool is_behind = hc_perf_rings_read(&source->rings, hc_followed_take, &source->followed);

    if (source->rings.may_have_overflowed)
        hc_followed_count_losses(&source->followed, hc_perf_clocks_lost(&source->clocks));
    source->rings.may_have_overflowed = false;
    return is_behind;
}

/* Returns whether there is more to do at once. */
static bool work(struct hc_perf_source *source)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&source->lock);
    bool review_is_due = hc_monotonic_ns() >= source->next_review_ns;

    if (review_is_due)
        hc_perf_clocks_close_ended(&source->clocks);

    bool is_behind = read_rings(source);
    hc_followed_announce(&source->followed);
    if (review_is_due) {
        hc_followed_review(&source->followed);
        source->next_review_ns = hc_monotonic_ns() + REVIEW_MS * HC_NS_A_MS;
    }
    show_readiness(source);
    return is_behind;
}

/* From Linux 6.12, a thread that asks for short turns is let in soon after it wakes. */
static void ask_for_short_turns(void)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime_ns, deadline_ns, period_ns;
    } schedule;

    if (syscall(SYS_sched_getattr, 0, &schedule, sizeof schedule, 0) < 0)
        return;
    schedule.runtime_ns = SHORTEST_TURN_NS;
    syscall(SYS_sched_setattr, 0, &schedule, 0);
}

/* It then takes no more CPU time, but takes it sooner. A priority that the user chose is kept. */
static void ask_for_priority(void)
{
    if (getpriority(PRIO_PROCESS, gettid()) == 0)
        setpriority(PRIO_PROCESS, gettid(), PRIO_MIN);
}

static void *keep_reading(void *context)
{
    struct hc_perf_source *source = context;
    int rings = source->rings.count;
    int sleep_ms = source->followed.run.settings[HC_WAITS] > 0 ? NEWS_FOR_WAITS_MS : REVIEW_MS;
    g_autofree struct pollfd *news = g_new(struct pollfd, rings + 1);

    ask_for_priority();
    ask_for_short_turns();
    for (int i = 0; i < rings; i++)
        news[i] = (struct pollfd){.fd = source->rings.each[i].descriptor, .events = POLLIN};
    news[rings] = (struct pollfd){.fd = source->stop, .events = POLLIN};
    while (!news[rings].revents)
        poll(news, rings + 1, work(source) ? 0 : sleep_ms);
    return NULL;
}

static void release(struct hc_perf_source *source)
{
    hc_perf_clocks_clear(&source->clocks);
    hc_perf_rings_close(&source->rings);
    hc_followed_clear(&source->followed);
    g_mutex_clear(&source->lock);
    close(source->stop);
    close(source->ready);
    g_free(source);
}

struct hc_perf_source *hc_perf_source_new(struct hc_channel *channel, struct hc_symbols *symbols,
                                          const double settings[HC_NUMERIC_SETTINGS])
{
    struct hc_perf_rings rings;

    if (!hc_perf_rings_open(&rings))
        return NULL;

    struct hc_perf_source *source = g_new0(struct hc_perf_source, 1);
    struct hc_followed *followed = &source->followed;
    source->rings = rings;
    g_mutex_init(&source->lock);
    followed->run.channel = channel;
    followed->run.symbols = symbols;
    memcpy(followed->run.settings, settings, sizeof followed->run.settings);
    followed->rings = rings.count;
    followed->period_ns = (uint64_t)(HC_NS_A_SECOND / settings[HC_HZ]);
    hc_followed_init(followed);
    hc_perf_clocks_init(&source->clocks, &source->rings, followed->period_ns);
    if (source->clocks.attributes.exclude_kernel)
        hc_notes_add(&source->followed.run.notes, HC_KEY_USER_TIME_ONLY, NULL, 1);
    source->stop = eventfd(0, EFD_CLOEXEC);
    source->ready = eventfd(0, EFD_CLOEXEC);

    int error = source->stop < 0 || source->ready < 0
                    ? errno
                    : pthread_create(&source->thread, NULL, keep_reading, source);
    if (!error)
        return source;
    release(source);
    errno = error;
    return NULL;
}

void hc_perf_source_free(struct hc_perf_source *source)
{
    eventfd_write(source->stop, 1);
    pthread_join(source->thread, NULL);
    release(source);
}

static int follow_thread(struct hc_perf_source *source, pid_t pid, pid_t tid, bool began_earlier)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&source->lock);

    /* One that has inherited a clock is known by its start. But it may lack some processors'. */
    int error = hc_perf_clocks_start(&source->clocks, tid);
    if (!error)
        hc_followed_add(&source->followed, pid, tid, began_earlier);
    return error;
}

static void note_unsampled(struct hc_perf_source *source, int error)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&source->lock);
    g_autofree char *why = error == EACCES ? g_strdup("they are another user's, or not dumpable")
                                           : hc_perf_refusal_text(error);

    hc_notes_add(&source->followed.run.notes, HC_KEY_THREAD_UNSAMPLED, why, 1);
}

/* A thread that has no clock yet may start another, so they are listed until none is new. */
static int follow_threads(struct hc_perf_source *source, pid_t pid, bool began_earlier)
{
    g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);
    int failure = ESRCH;
    bool has_any = false;
    bool has_news = true;

    for (int listing = 0; listing < MOST_LISTINGS && has_news; listing++) {
        g_autoptr(GArray) threads = hc_list_threads(pid);

        has_news = false;
        for (guint i = 0; i < threads->len; i++) {
            pid_t tid = g_array_index(threads, pid_t, i);

            if (!g_hash_table_add(tried, GINT_TO_POINTER(tid)))
                continue;

            int error = follow_thread(source, pid, tid, began_earlier);
            has_any |= !error;
            has_news |= !error;
            if (error && error != ESRCH)
                note_unsampled(source, failure = error);
        }
    }
    return has_any ? 0 : failure;
}

static bool is_followed(struct hc_perf_source *source, pid_t pid)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&source->lock);

    read_rings(source);
    show_readiness(source);
    return hc_followed_has(&source->followed, pid, pid);
}

/* We may be among them ourselves, as when a shell is profiled from its own prompt. */
static void follow_descendants(struct hc_perf_source *source, pid_t elder)
{
    g_autoptr(GArray) descendants = hc_list_descendants(elder, getpid());

    for (guint i = 0; i < descendants->len; i++) {
        pid_t pid = g_array_index(descendants, pid_t, i);

        if (!is_followed(source, pid))
            follow_threads(source, pid, true);
    }
}

int hc_perf_source_follow(struct hc_perf_source *source, pid_t pid, enum hc_following how)
{
    g_mutex_lock(&source->lock);
    source->followed.yields_to_library = how == HC_FOLLOW_UNLESS_PRELOADED;
    g_mutex_unlock(&source->lock);
    if (is_followed(source, pid))
        return 0;

    int error = follow_threads(source, pid, how == HC_FOLLOW_ATTACHED);
    if (!error && how == HC_FOLLOW_ATTACHED)
        follow_descendants(source, pid);
    return error;
}

int hc_perf_source_descriptor(const struct hc_perf_source *source)
{
    return source ? source->ready : -1;
}

void hc_perf_source_take(struct hc_perf_source *source, uint64_t until_ns, hc_record_visitor *visit,
                         void *context)
{
    if (!source)
        return;
    g_mutex_lock(&source->lock);
    read_rings(source);

    struct hc_record_queue due = hc_record_queue_split(&source->followed.run.queue, until_ns);
    show_readiness(source);
    g_mutex_unlock(&source->lock);
    hc_record_queue_empty(&due, visit, context);
}

void hc_perf_source_update_window(struct hc_perf_source *source, struct hc_window *window)
{
    if (!source)
        return;

    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&source->lock);
    hc_followed_update_window(&source->followed, window);
}
