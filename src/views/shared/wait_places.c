#include "views/shared/wait_places.h"

#include "views/shared/functions.h"
#include "views/shared/own_frames.h"

#include <math.h>
#include <string.h>

static const double MOST_CPU_FRACTION = 0.5;
static const double LEAST_RUN_SECONDS = 0.1;

/* What a second counts for. A thread that does nothing else is seldom what the run waits for. */
static const double OF_A_LONE_WORKER = 0.5;
static const double OF_A_POOL = 0.2;
static const double OF_WAITING_FOR_OTHERS = 0.1; /* whose own time tells more */
static const double OF_IDLE_WORKERS = 0.02;

/* Of a thread's waiting: with more than this in one place, it does nothing else. */
static const double NEARLY_ALL = 0.95;

struct gathering {
    struct hc_wait_place place;
    const struct hc_node *own;
    const struct hc_node *longest; /* stack */
    guint64 longest_ns;
    guint64 start_ns, end_ns;
    double spans_ns;
    guint64 of_active_threads_ns; /* which also wait elsewhere */
    bool has_first_thread;
};

static guint hash_place(const void *key)
{
    const struct hc_wait_place *place = key;

    return hc_function_hash(place->function) * 7 + place->kind;
}

static gboolean is_same_place(const void *left, const void *right)
{
    const struct hc_wait_place *a = left;
    const struct hc_wait_place *b = right;

    return a->kind == b->kind && hc_function_equal(a->function, b->function);
}

static struct gathering *find(GHashTable *places, const struct hc_node *own, enum hc_wait_kind kind)
{
    struct gathering like = {{own->object, .kind = kind}, own, .start_ns = G_MAXUINT64};
    struct gathering *found = g_hash_table_lookup(places, &like);

    if (!found) {
        found = g_memdup2(&like, sizeof like);
        g_hash_table_add(places, found);
    }
    return found;
}

/* Leaves one wait for each place and thread, whose node is the place's `own`. */
static void sum_by_place(GArray *waits, GHashTable *places, const struct hc_node *const *own)
{
    hc_waits_sum(waits, 0);
    for (guint i = 0; i < waits->len; i++) {
        struct hc_wait *wait = hc_wait_at(waits, i);
        struct gathering *place = find(places, own[wait->node->index], wait->kind);

        if (wait->ns >= place->longest_ns) {
            place->longest = wait->node;
            place->longest_ns = wait->ns;
        }
        wait->node = place->own;
    }
    hc_waits_sum(waits, 0);
}

static void add_threads(const GArray *waits, GHashTable *places, guint threads)
{
    g_autofree guint64 *asleep_ns = g_new0(guint64, threads + 1);

    for (guint i = 0; i < waits->len; i++) {
        const struct hc_wait *wait = hc_wait_at(waits, i);

        if (wait->thread && wait->kind != HC_WAIT_CPU)
            asleep_ns[wait->thread->index] += wait->ns;
    }
    for (guint i = 0; i < waits->len; i++) {
        const struct hc_wait *wait = hc_wait_at(waits, i);
        const struct hc_thread *thread = wait->thread;
        struct gathering *place = find(places, wait->node, wait->kind);

        place->place.threads++;
        place->place.total_ns += wait->ns;
        place->place.elapsed_ns = MAX(place->place.elapsed_ns, MIN(wait->ns, wait->time_ns));
        place->start_ns = MIN(place->start_ns, hc_wait_start_ns(wait));
        place->end_ns = MAX(place->end_ns, wait->time_ns);
        place->spans_ns += (double)wait->span_ns;
        place->has_first_thread |= thread && thread->tid == thread->process->pid;
        if (thread && (wait->kind == HC_WAIT_CPU ||
                       (double)wait->ns < NEARLY_ALL * (double)asleep_ns[thread->index]))
            place->of_active_threads_ns += wait->ns;
    }
}

/* Whether a function that the program's own called, directly or not, has `part` in its name. */
static bool waits_in(const struct hc_node *node, const struct hc_node *own, const char *part)
{
    for (; node != own; node = node->parent)
        if (strcasestr(node->object->name, part))
            return true;
    return false;
}

/* An interpreter's frames say nothing of the wait; the library that it calls does. */
static const struct hc_object *call_of(const struct hc_node *node, const struct hc_node *own)
{
    const struct hc_object *call = NULL;

    for (; node != own; node = node->parent)
        if (!node->object->module || !node->object->module->is_interpreter)
            call = node->object;
    return call;
}

/* Such a frame is a stack's own only between jobs. */
static bool is_pool_of_python(const struct hc_object *function)
{
    return function->is_script &&
           (g_str_has_suffix(function->file, "/concurrent/futures/thread.py") ||
            g_str_has_suffix(function->file, "/multiprocessing/pool.py"));
}

/* A pool is still idle if a few of its workers have had a job. */
static bool is_of_spare_threads(const struct gathering *gathering)
{
    const struct hc_wait_place *place = &gathering->place;

    return !gathering->has_first_thread &&
           (gathering->of_active_threads_ns <= place->total_ns / 2 ||
            (place->kind == HC_WAIT_LOCK && is_pool_of_python(place->function)));
}

static struct hc_wait_place judge(const struct gathering *gathering, const struct hc_node *own)
{
    struct hc_wait_place place = gathering->place;
    const struct hc_node *node = gathering->longest;
    double span_ns = (double)(gathering->end_ns - gathering->start_ns);
    double side_by_side = MAX(gathering->spans_ns / MAX(span_ns, 1), 1);
    bool is_contended = waits_in(node, own, "mutex") || waits_in(node, own, "lock_wait") ||
                        waits_in(node, own, "rwlock");
    double factor = 1;

    place.call = call_of(node, own);
    place.elapsed_ns = MAX(place.elapsed_ns, (guint64)((double)place.total_ns / side_by_side));
    if (place.kind == HC_WAIT_CHILD ||
        (place.kind == HC_WAIT_LOCK && waits_in(node, own, "join"))) {
        factor = OF_WAITING_FOR_OTHERS;
    } else if (is_of_spare_threads(gathering) && !is_contended) {
        place.is_idle = place.kind == HC_WAIT_LOCK;
        factor = place.threads > 1 ? OF_A_POOL : OF_A_LONE_WORKER;
    }
    place.importance = (place.is_idle ? OF_IDLE_WORKERS : factor) * (double)place.elapsed_ns;
    return place;
}

static int by_falling_importance(const void *left, const void *right)
{
    const struct hc_wait_place *a = left;
    const struct hc_wait_place *b = right;

    return (a->importance < b->importance) - (a->importance > b->importance)
               ?: strcmp(a->function->name, b->function->name) ?: (int)a->kind - (int)b->kind;
}

GArray *hc_wait_places_of(const struct hc_profile *profile)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(struct hc_wait_place));
    if (profile->sum.waits->len == 0)
        return all;

    g_autoptr(GArray) waits = g_array_copy(profile->sum.waits);
    g_autoptr(GHashTable) places = g_hash_table_new_full(hash_place, is_same_place, g_free, NULL);
    g_autofree const struct hc_node **own = hc_own_frames(profile);
    GHashTableIter iterator;

    sum_by_place(waits, places, own);
    add_threads(waits, places, profile->catalog->threads->len);
    g_hash_table_iter_init(&iterator, places);
    for (void *found; g_hash_table_iter_next(&iterator, &found, NULL);) {
        const struct gathering *gathering = found;
        struct hc_wait_place place = judge(gathering, own[gathering->longest->index]);

        g_array_append_val(all, place);
    }
    g_array_sort(all, by_falling_importance);
    return all;
}

bool hc_waits_matter(const struct hc_profile *profile, const struct hc_summary *summary)
{
    const struct hc_window *run = &profile->sum;
    double wall = hc_seconds(run->wall_ns);

    return run->time != HC_TIME_CPU ||
           (wall >= LEAST_RUN_SECONDS && !hc_notes_have(&run->notes, HC_KEY_SELECTION) &&
            fmax(summary->cpu_seconds, summary->sampled_seconds) < MOST_CPU_FRACTION * wall);
}
