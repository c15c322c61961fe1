#include "collector/waits/watcher.h"

#include "collector/system/clock.h"

#include <errno.h>
#include <pthread.h>

enum {
    STACK_BYTES = 2 << 20,
    THREADS_A_LOOK = 16,     /* of those that are still; more take turns */
    CALM_PERIODS = 25,       /* after so many in which no look has found a change, */
    CALM_GAP_IN_PERIODS = 3, /* looks are this far apart */
    CATCH_UP_GAP_NS_A_THREAD = 200 * 1000,
};

struct hc_watcher {
    struct hc_control *control;
    uint64_t period_ns;
    pthread_t thread;

    GMutex lock; /* guards the rest, and the images */
    GCond changed;
    GHashTable *images;
    guint threads;       /* at the last look */
    uint64_t changed_ns; /* the latest of the images', or the start of one */
    uint64_t caught_up_ns;
    bool is_finished;
    bool is_idle; /* it waits for an image */
};

static bool is_paused(const struct hc_watcher *watcher, pid_t pid)
{
    const struct hc_panel *panel = hc_panel_find(watcher->control, pid);
    const struct hc_order *order = hc_order_in_force(watcher->control, panel, HC_PAUSED);

    return (panel && order->number <= panel->obeyed[HC_PAUSED] ? panel->settings[HC_PAUSED]
                                                               : order->value) != 0;
}

bool hc_watcher_is_looking_at(const struct hc_watcher *watcher,
                              const struct hc_watched_image *image)
{
    return !watcher->is_finished && !is_paused(watcher, image->pid);
}

static void look_at_all(struct hc_watcher *watcher, bool takes_all)
{
    struct hc_pace pace = {watcher->period_ns,
                           watcher->threads / THREADS_A_LOOK * watcher->period_ns, takes_all};
    uint64_t now_ns = hc_monotonic_ns();
    GHashTableIter images;

    watcher->threads = 0;
    g_hash_table_iter_init(&images, watcher->images);
    for (void *key; g_hash_table_iter_next(&images, &key, NULL);) {
        struct hc_watched_image *image = key;

        if (is_paused(watcher, image->pid))
            hc_watched_image_pause(image, now_ns);
        else
            hc_watched_image_look(image, now_ns, pace);
        watcher->threads += g_hash_table_size(image->threads);
        watcher->changed_ns = MAX(watcher->changed_ns, image->changed_ns);
    }
}

/* Uneven gaps keep the looks out of step with a program's own rhythm. */
static gint64 next_look_us(const struct hc_watcher *watcher, GRand *random)
{
    bool is_calm = hc_monotonic_ns() - watcher->changed_ns > CALM_PERIODS * watcher->period_ns;
    double periods = (is_calm ? CALM_GAP_IN_PERIODS : 1) + g_rand_double_range(random, -0.5, 0.5);
    double gap_ns = (double)watcher->period_ns * periods;

    return g_get_monotonic_time() + (gint64)(gap_ns / 1000);
}

static void *keep_looking(void *context)
{
    struct hc_watcher *watcher = context;
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)hc_monotonic_ns());

    g_mutex_lock(&watcher->lock);
    while (!watcher->is_finished) {
        watcher->is_idle = g_hash_table_size(watcher->images) == 0;
        if (watcher->is_idle)
            g_cond_wait(&watcher->changed, &watcher->lock);
        else if (!g_cond_wait_until(&watcher->changed, &watcher->lock,
                                    next_look_us(watcher, random)) &&
                 !watcher->is_finished)
            look_at_all(watcher, false);
    }
    g_mutex_unlock(&watcher->lock);
    return NULL;
}

static void free_watcher(struct hc_watcher *watcher)
{
    g_hash_table_unref(watcher->images);
    g_cond_clear(&watcher->changed);
    g_mutex_clear(&watcher->lock);
    g_free(watcher);
}

struct hc_watcher *hc_watcher_start(struct hc_control *control, uint64_t period_ns)
{
    struct hc_watcher *watcher = g_new0(struct hc_watcher, 1);
    pthread_attr_t attributes;

    watcher->control = control;
    watcher->period_ns = period_ns;
    watcher->images = g_hash_table_new(NULL, NULL);
    g_mutex_init(&watcher->lock);
    g_cond_init(&watcher->changed);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);

    int error = pthread_create(&watcher->thread, &attributes, keep_looking, watcher);
    pthread_attr_destroy(&attributes);
    if (!error)
        return watcher;
    free_watcher(watcher);
    errno = error;
    return NULL;
}

void hc_watcher_stop(struct hc_watcher *watcher)
{
    g_mutex_lock(&watcher->lock);
    watcher->is_finished = true;
    g_cond_signal(&watcher->changed);
    g_mutex_unlock(&watcher->lock);
    pthread_join(watcher->thread, NULL);
    free_watcher(watcher);
}

void hc_watcher_lock(struct hc_watcher *watcher)
{
    g_mutex_lock(&watcher->lock);
}

void hc_watcher_unlock(struct hc_watcher *watcher)
{
    g_mutex_unlock(&watcher->lock);
}

void hc_watcher_add(struct hc_watcher *watcher, struct hc_watched_image *image)
{
    g_hash_table_add(watcher->images, image);
    watcher->changed_ns = hc_monotonic_ns();
    if (watcher->is_idle)
        g_cond_signal(&watcher->changed);
}

void hc_watcher_remove(struct hc_watcher *watcher, struct hc_watched_image *image)
{
    g_hash_table_remove(watcher->images, image);
}

void hc_watcher_catch_up(struct hc_watcher *watcher)
{
    uint64_t now_ns = hc_monotonic_ns();
    uint64_t gap_ns = watcher->threads * (uint64_t)CATCH_UP_GAP_NS_A_THREAD;

    /* A run that ends before the first look is spared it. */
    if (watcher->is_finished || watcher->threads == 0 || now_ns - watcher->caught_up_ns < gap_ns)
        return;
    watcher->caught_up_ns = now_ns;
    look_at_all(watcher, true);
}

void hc_watcher_finish(struct hc_watcher *watcher)
{
    watcher->caught_up_ns = 0;
    hc_watcher_catch_up(watcher);
    watcher->is_finished = true;
}
