#include "collector/sources/image.h"

void hc_image_init(struct hc_image *image, struct hc_recorder *recorder,
                   const struct hc_process *process, const struct hc_process_record *description,
                   uint64_t time_ns, const struct hc_image *forked_from)
{
    *image = (struct hc_image){
        .recorder = recorder,
        .process = process,
        .code = hc_code_map_new(recorder->namer, description),
        .anonymous = hc_anonymous_code_new(recorder->catalog, &recorder->window, description,
                                           recorder->start_ns + time_ns,
                                           forked_from ? forked_from->anonymous : NULL),
        .local_pid = description->pid_is_foreign ? 0 : description->pid,
        .threads = g_hash_table_new(NULL, NULL),
        .by_tid = g_hash_table_new(NULL, NULL),
    };
}

void hc_image_clear(struct hc_image *image)
{
    hc_anonymous_code_finish(image->anonymous);
    hc_anonymous_code_release(image->anonymous);
    hc_code_map_free(image->code);
    g_hash_table_unref(image->threads);
    g_hash_table_unref(image->by_tid);
}

const struct hc_thread *hc_image_thread_by_tid(struct hc_image *image, pid_t tid, const char *name)
{
    struct hc_recorder *recorder = image->recorder;
    const struct hc_thread *thread = g_hash_table_lookup(image->by_tid, GINT_TO_POINTER(tid));

    if (!thread) {
        thread = hc_catalog_add_thread(recorder->catalog, image->process, tid, name);
        g_hash_table_insert(image->by_tid, GINT_TO_POINTER(tid), (void *)thread);
    } else if (*name && hc_catalog_rename_thread(recorder->catalog, thread, name)) {
        g_ptr_array_add(recorder->window.renamed_threads, (void *)thread);
    }
    return thread;
}

void hc_image_forget_tid(struct hc_image *image, pid_t tid)
{
    g_hash_table_remove(image->by_tid, GINT_TO_POINTER(tid));
}

static gboolean is_thread(void *number G_GNUC_UNUSED, void *thread, void *wanted)
{
    return thread == wanted;
}

static const struct hc_thread *thread_of(struct hc_image *image,
                                         const struct hc_thread_identity *identity)
{
    struct hc_recorder *recorder = image->recorder;
    void *number = GUINT_TO_POINTER(identity->number);
    const struct hc_thread *thread = g_hash_table_lookup(image->threads, number);
    char name[HC_THREAD_NAME_BYTES + 1] = "";

    memcpy(name, identity->name, HC_THREAD_NAME_BYTES);
    if (thread) {
        if (hc_catalog_rename_thread(recorder->catalog, thread, name))
            g_ptr_array_add(recorder->window.renamed_threads, (void *)thread);
        return thread;
    }
    /* If the thread with this tid has a number, it has ended, and we were not told. */
    thread = g_hash_table_lookup(image->by_tid, GINT_TO_POINTER(identity->tid));
    if (thread && g_hash_table_find(image->threads, is_thread, (void *)thread))
        hc_image_forget_tid(image, identity->tid);
    thread = hc_image_thread_by_tid(image, identity->tid, name);
    g_hash_table_insert(image->threads, number, (void *)thread);
    return thread;
}

/* Also gives the address of the innermost frame, as in struct hc_sample. */
static const struct hc_node *name_stack(struct hc_image *image, struct hc_code_map *code,
                                        const struct hc_raw_sample *raw, guint64 *address)
{
    struct hc_recorder *recorder = image->recorder;
    static const struct hc_frame nowhere;
    const struct hc_frame *frames = raw->depth ? raw->innermost_first : &nowhere;
    const struct hc_node *node = NULL;
    size_t hidden = hc_code_map_hidden_frames(code, frames, raw->depth);
    size_t depth = MAX(raw->depth, 1);
    /* The innermost frame is always looked up, for its address. */
    size_t known = hc_last_stack_match(&recorder->last_stack, code, raw->end, frames + hidden + 1,
                                       depth - hidden - 1, &node);

    for (size_t i = depth - known; i-- > hidden;) {
        if (frames[i].kind == HC_FRAME_NATIVE && frames[i].module == 0 && frames[i].address != 0) {
            node = hc_anonymous_code_node(image->anonymous, node, frames[i].address, raw->end,
                                          recorder->start_ns + raw->time_ns);
            *address = 0;
            continue;
        }
        struct hc_place place = hc_code_map_find(code, &frames[i]);
        node = hc_catalog_node(recorder->catalog, node, place.object, place.line, place.site,
                               raw->end);
        *address = place.address;
        hc_last_stack_add(&recorder->last_stack, depth - 1 - i, &frames[i], node);
    }
    return node;
}

const struct hc_node *hc_image_node(struct hc_image *image, struct hc_code_map *code,
                                    const struct hc_raw_sample *raw)
{
    guint64 address;

    hc_last_stack_forget(&image->recorder->last_stack); /* that map may have had news */
    return name_stack(image, code, raw, &address);
}

void hc_image_add_sample(struct hc_image *image, const struct hc_raw_sample *raw)
{
    struct hc_recorder *recorder = image->recorder;

    if (raw->weight.cpu_ns > G_MAXINT64 - recorder->sampled.cpu_ns) {
        hc_notes_add(&recorder->window.losses, "too much time", NULL, raw->weight.count);
        return;
    }

    struct hc_sample sample = {
        .time_ns = raw->time_ns,
        .thread = thread_of(image, raw->thread),
        .weight = raw->weight,
    };
    sample.node = name_stack(image, image->code, raw, &sample.address);
    hc_window_add_sample(&recorder->window, &sample);
    hc_weight_add(&recorder->sampled, sample.weight);
    hc_heat_charge(&recorder->heat, recorder->catalog, &sample);
    hc_fingerprints_notice(recorder->fingerprints, sample.node, image->local_pid);
}

void hc_image_end_thread(struct hc_image *image, const struct hc_thread_identity *thread)
{
    thread_of(image, thread);
    g_hash_table_remove(image->threads, GUINT_TO_POINTER(thread->number));
    hc_image_forget_tid(image, thread->tid);
}

static void keep_thread(void *number G_GNUC_UNUSED, void *thread, void *sweep)
{
    hc_sweep_keep(sweep, HC_THREADS, thread);
}

void hc_image_keep(const struct hc_image *image, struct hc_sweep *sweep)
{
    hc_code_map_keep(image->code, sweep);
    hc_anonymous_code_keep(image->anonymous, sweep);
    g_hash_table_foreach(image->threads, keep_thread, sweep);
    g_hash_table_foreach(image->by_tid, keep_thread, sweep);
}
