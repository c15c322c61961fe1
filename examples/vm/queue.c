/* queue.c - the compile thread. It alone touches `finished` and `libraries` until it is joined. */
#include "queue.h"

#include "compiler.h"

#include <stdatomic.h>

static struct {
    GMutex lock;
    GCond changed;
    GQueue waiting;
    bool busy, stopping;

    GThread *thread;
    const struct compile_observer *observer;
    GPtrArray *finished, *libraries;
} queue;

static void compile_free(void *data)
{
    struct compile *compile = data;

    if (compile->entry && queue.observer)
        queue.observer->freed(compile);
    g_free(compile->refusal);
    g_free(compile);
}

/* Waits for work, and takes the oldest requests while they are of one tier. NULL means stop. */
static GPtrArray *next_batch(void)
{
    g_mutex_lock(&queue.lock);
    queue.busy = false;
    g_cond_broadcast(&queue.changed);
    while (!queue.stopping && g_queue_is_empty(&queue.waiting))
        g_cond_wait(&queue.changed, &queue.lock);
    if (queue.stopping) {
        g_mutex_unlock(&queue.lock);
        return NULL;
    }

    GPtrArray *batch = g_ptr_array_new();
    const struct compile *next = g_queue_peek_head(&queue.waiting);
    for (enum tier tier = next->tier; next && next->tier == tier && batch->len < MAX_BATCH;
         next = g_queue_peek_head(&queue.waiting))
        g_ptr_array_add(batch, g_queue_pop_head(&queue.waiting));
    queue.busy = true;
    g_mutex_unlock(&queue.lock);
    return batch;
}

static void compile_batch(const GPtrArray *batch)
{
    for (guint i = 0; queue.observer && i < batch->len; i++)
        queue.observer->begun(batch->pdata[i]);

    void *library = compiler_run(batch);
    if (library)
        g_ptr_array_add(queue.libraries, library);

    for (guint i = 0; i < batch->len; i++) {
        struct compile *compile = batch->pdata[i];
        if (queue.observer)
            queue.observer->ended(compile);
        if (compile->entry)
            atomic_store_explicit(&compile->function->compiled, compile, memory_order_release);
        g_ptr_array_add(queue.finished, compile);
    }
}

static void *serve(G_GNUC_UNUSED void *unused)
{
    for (GPtrArray *batch; (batch = next_batch()); g_ptr_array_unref(batch))
        compile_batch(batch);
    return NULL;
}

void queue_start(const struct compile_observer *observer)
{
    queue.observer = observer;
    queue.finished = g_ptr_array_new_with_free_func(compile_free);
    queue.libraries = g_ptr_array_new_with_free_func(compiler_release);
    queue.thread = g_thread_new("compiler", serve, NULL);
}

void queue_add(struct function *const *functions, guint count, enum tier tier)
{
    g_mutex_lock(&queue.lock);
    for (guint i = 0; i < count; i++) {
        struct compile *compile = g_new(struct compile, 1);
        *compile = (struct compile){.function = functions[i], .tier = tier};
        g_queue_push_tail(&queue.waiting, compile);
    }
    g_cond_broadcast(&queue.changed);
    g_mutex_unlock(&queue.lock);
}

void queue_wait(void)
{
    g_mutex_lock(&queue.lock);
    while (queue.busy || !g_queue_is_empty(&queue.waiting))
        g_cond_wait(&queue.changed, &queue.lock);
    g_mutex_unlock(&queue.lock);
}

struct compile_counts queue_stop(void)
{
    struct compile_counts counts = {0};

    g_mutex_lock(&queue.lock);
    queue.stopping = true;
    g_cond_broadcast(&queue.changed);
    g_mutex_unlock(&queue.lock);
    g_thread_join(queue.thread);

    for (guint i = 0; i < queue.finished->len; i++) {
        const struct compile *compile = queue.finished->pdata[i];
        counts.done += compile->entry != NULL;
        counts.declined += compile->entry == NULL;
        counts.wasted += compile->entry && !compile->entered;
    }
    return counts;
}

void queue_free(void)
{
    g_queue_clear_full(&queue.waiting, compile_free);
    g_ptr_array_unref(queue.finished);
    g_ptr_array_unref(queue.libraries);
}
