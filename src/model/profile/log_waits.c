#include "model/profile/log_waits.h"

static int compare(guint64 a, guint64 b)
{
    return (a > b) - (a < b);
}

static int by_all_but_thread(const struct hc_wait *a, const struct hc_wait *b)
{
    return compare(a->time_ns, b->time_ns)
               ?: compare(a->node->index, b->node->index)
               ?: compare(a->kind, b->kind)
               ?: compare(a->ns, b->ns)
               ?: compare(a->count, b->count) ?: compare(a->span_ns, b->span_ns);
}

static guint32 thread_id(const struct hc_emitter *emitter, const struct hc_wait *wait)
{
    return hc_id_of(emitter, HC_THREADS, wait->thread);
}

static int by_op_and_thread(const void *left, const void *right, void *emitter)
{
    return by_all_but_thread(left, right)
               ?: compare(thread_id(emitter, left), thread_id(emitter, right));
}

/* As in "3 7-20". */
static void write_threads(struct hc_emitter *emitter, const struct hc_wait *waits, guint count)
{
    for (guint first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count &&
               thread_id(emitter, &waits[last + 1]) == thread_id(emitter, &waits[last]) + 1)
            last++;
        if (first == 0)
            hc_arg_number(emitter, thread_id(emitter, &waits[first]));
        else
            hc_arg_extend(emitter, ' ', thread_id(emitter, &waits[first]));
        if (last > first)
            hc_arg_extend(emitter, '-', thread_id(emitter, &waits[last]));
    }
}

void hc_emit_waits(struct hc_emitter *emitter, const struct hc_window *window)
{
    g_autoptr(GArray) waits = g_array_copy(window->waits);
    guint64 flush_ns = hc_window_end_ns(window);

    hc_waits_join(waits, 0);
    g_array_sort_with_data(waits, by_op_and_thread, emitter);
    for (guint first = 0, count = 0; first < waits->len; first += count) {
        const struct hc_wait *wait = hc_wait_at(waits, first);

        for (count = 1; first + count < waits->len && count < HC_MOST_THREADS_AN_OP &&
                        by_all_but_thread(wait, wait + count) == 0;)
            count++;
        hc_arg_number(emitter, hc_id_of(emitter, HC_NODES, wait->node));
        hc_arg_text(emitter, hc_wait_kind_names[wait->kind]);
        hc_arg_number(emitter, wait->count);
        hc_arg_number(emitter, wait->ns);
        write_threads(emitter, wait, count);
        hc_arg_option(emitter, "ago", (flush_ns - MIN(wait->time_ns, flush_ns)) / 1000);
        hc_arg_option(emitter, "gaps", (wait->span_ns - wait->ns) / 1000);
        hc_emit(emitter, HC_OP_WAITS);
    }
}
