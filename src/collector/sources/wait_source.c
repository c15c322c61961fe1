#include "collector/sources/wait_source.h"

#include "collector/waits/thread_files.h"

#include <errno.h>

/* A process that no look met has waited if it lasted this much longer than it ran. */
enum { LEAST_UNSEEN_WAIT_MS = 10 };

/* Where the looks meet so many brief threads, there are others that they miss. */
enum { BRIEF_THREADS_A_NOTE = 10 };

struct subject {
    struct hc_image *image;
    struct hc_watched_image *watched;
    struct hc_code_map *code; /* our own, as our stamps of modules are not the library's */
    uint64_t start_ns;
    uint64_t cpu_at_start_ns;
    bool has_told_denial;
};

/* What is taken from a thread under the watcher's lock, to be named outside it. */
struct taken_waits {
    pid_t tid;
    char name[HC_THREAD_NAME_BYTES];
    GArray *waits;
    uint64_t queued_ns;
    uint64_t from_ns;
    uint64_t until_ns;
    bool has_ended;
};

void hc_wait_source_init(struct hc_wait_source *source, struct hc_recorder *recorder,
                         struct hc_control *control)
{
    *source = (struct hc_wait_source){
        .recorder = recorder,
        .control = control,
        .subjects = g_hash_table_new(NULL, NULL),
        .random = g_rand_new_with_seed((guint32)recorder->start_ns),
    };
}

static void free_subject(struct subject *subject)
{
    hc_watched_image_free(subject->watched);
    hc_code_map_free(subject->code);
    g_free(subject);
}

void hc_wait_source_clear(struct hc_wait_source *source)
{
    GHashTableIter subjects;

    g_clear_pointer(&source->watcher, hc_watcher_stop);
    g_hash_table_iter_init(&subjects, source->subjects);
    for (void *subject; g_hash_table_iter_next(&subjects, NULL, &subject);)
        free_subject(subject);
    g_hash_table_unref(source->subjects);
    g_rand_free(source->random);
}

static bool start_watcher(struct hc_wait_source *source, double looks_a_second)
{
    struct hc_notes *notes = &source->recorder->window.notes;

    if (source->period_ns)
        return source->watcher != NULL;
    source->period_ns = (uint64_t)(HC_NS_A_SECOND / looks_a_second);
    if (!hc_schedstat_is_kept("/proc/self/schedstat")) {
        hc_notes_add(notes, HC_KEY_WAITS_UNWATCHED, "the kernel keeps no /proc/PID/schedstat", 1);
        return false;
    }
    source->watcher = hc_watcher_start(source->control, source->period_ns);
    if (!source->watcher)
        hc_notes_add(notes, HC_KEY_WAITS_UNWATCHED, g_strerror(errno), 1);
    return source->watcher != NULL;
}

void hc_wait_source_follow(struct hc_wait_source *source, struct hc_image *image,
                           const struct hc_process_record *record, uint64_t time_ns)
{
    struct hc_recorder *recorder = source->recorder;

    if (record->settings[HC_WAITS] == 0 || !start_watcher(source, record->settings[HC_WAITS]))
        return;
    if (record->pid_is_foreign) {
        hc_notes_add(&recorder->window.notes, HC_KEY_WAITS_UNWATCHED,
                     "a process is in another pid namespace", 1);
        return;
    }

    struct subject subject = {
        .image = image,
        .watched = hc_watched_image_new(record->pid, recorder->start_ns,
                                        hc_namer_symbols(recorder->namer)),
        .code = hc_code_map_new(recorder->namer, record),
        .start_ns = time_ns,
        .cpu_at_start_ns = record->usage.user_ns + record->usage.system_ns,
    };
    if (source->heir_pid == record->pid && !record->forked_from)
        hc_watched_image_inherit(subject.watched, &source->inheritance);
    source->heir_pid = 0;
    g_hash_table_insert(source->subjects, image, g_memdup2(&subject, sizeof subject));
    hc_watcher_lock(source->watcher);
    hc_watcher_add(source->watcher, subject.watched);
    hc_watcher_unlock(source->watcher);
}

static void take_waits(struct hc_watched_thread *thread, GArray *all_taken)
{
    struct taken_waits taken = {
        .tid = thread->files.tid,
        .queued_ns = thread->queued_ns,
        .from_ns = thread->taken_ns,
        .until_ns = thread->time_split.last.time_ns,
        .has_ended = thread->has_ended,
    };

    taken.waits = hc_watched_thread_take(thread);
    /* Only once, as its samples may have a later name. */
    if (!thread->is_name_told && (taken.waits || taken.queued_ns)) {
        memcpy(taken.name, thread->name, sizeof taken.name);
        thread->is_name_told = true;
    }
    g_array_append_val(all_taken, taken);
}

static void add_descriptions(struct subject *subject, const GArray *descriptions)
{
    for (guint i = 0; descriptions && i < descriptions->len; i++) {
        const struct hc_description *description =
            &g_array_index(descriptions, struct hc_description, i);
        const void *record = description->record;

        if (description->record->type == HC_RECORD_MODULE)
            hc_code_map_add_module(subject->code, record, description->binary);
        else
            hc_code_map_add_python_code(subject->code, record);
    }
}

static uint64_t since_start(const struct hc_wait_source *source, uint64_t time_ns)
{
    return time_ns - MIN(source->recorder->start_ns, time_ns);
}

static void add_sleep(struct hc_wait_source *source, const struct subject *subject,
                      const struct hc_thread *thread, const struct hc_raw_wait *raw)
{
    struct hc_resting_place *place = raw->place;
    struct hc_wait wait = {
        .time_ns = since_start(source, raw->end_ns),
        .thread = thread,
        .kind = place ? place->kind : HC_WAIT_OTHER,
        /* The looks that a still thread was spared would have found it too. */
        .count = place ? (raw->ns + source->period_ns / 2) / source->period_ns : 0,
        .ns = raw->ns,
    };

    if (place && place->depth > 0 && !place->node)
        place->node = hc_image_node(subject->image, subject->code,
                                    &(struct hc_raw_sample){
                                        .time_ns = wait.time_ns,
                                        .innermost_first = place->innermost_first,
                                        .depth = place->depth,
                                        .end = place->end,
                                    });
    wait.node = place && place->node ? place->node : hc_no_stack_node(source->recorder->catalog);
    hc_window_add_wait(&source->recorder->window, &wait);
}

static uint64_t sampled_ns_of(const struct hc_window *window, const struct hc_thread *thread)
{
    uint64_t ns = 0;

    for (guint i = 0; i < window->samples->len; i++)
        if (hc_window_sample(window, i)->thread == thread)
            ns += hc_window_sample(window, i)->weight.cpu_ns;
    return ns;
}

/*
 * The kernel does not say where a thread stands while it waits for a CPU. It is stopped where it
 * runs, so that time goes to its samples in the window, if it has any. A part for every sample
 * would double the log; so there is one for each look's worth, drawn evenly by CPU time.
 */
static void add_queued_time(struct hc_wait_source *source, const struct hc_thread *thread,
                            const struct taken_waits *taken)
{
    struct hc_window *window = &source->recorder->window;
    struct hc_wait wait = {.time_ns = since_start(source, taken->until_ns),
                           .thread = thread,
                           .kind = HC_WAIT_CPU,
                           .span_ns = taken->until_ns - MIN(taken->from_ns, taken->until_ns)};
    guint first = window->waits->len;
    uint64_t left_ns = taken->queued_ns;
    uint64_t parts = left_ns / source->period_ns + 1;
    double step_ns = (double)sampled_ns_of(window, thread) / (double)parts;
    double to_next_ns = step_ns * g_rand_double(source->random);

    for (guint i = 0; step_ns > 0 && i < window->samples->len; i++) {
        const struct hc_sample *sample = hc_window_sample(window, i);

        if (sample->thread != thread)
            continue;
        for (to_next_ns -= (double)sample->weight.cpu_ns; to_next_ns < 0 && parts > 0; parts--) {
            wait.node = sample->node;
            wait.ns = left_ns / parts;
            hc_window_add_wait(window, &wait);
            left_ns -= wait.ns;
            to_next_ns += step_ns;
        }
    }
    hc_waits_sum(window->waits, first);
    if (left_ns == 0)
        return;
    wait.node = hc_no_stack_node(source->recorder->catalog);
    wait.ns = left_ns;
    hc_window_add_wait(window, &wait);
}

static void add_taken(struct hc_wait_source *source, const struct subject *subject,
                      struct taken_waits *taken)
{
    g_autoptr(GArray) waits = g_steal_pointer(&taken->waits);

    if (waits || taken->queued_ns) {
        const struct hc_thread *thread =
            hc_image_thread_by_tid(subject->image, taken->tid, taken->name);

        for (guint i = 0; waits && i < waits->len; i++)
            add_sleep(source, subject, thread, &g_array_index(waits, struct hc_raw_wait, i));
        if (taken->queued_ns)
            add_queued_time(source, thread, taken);
    }
    if (taken->has_ended)
        hc_image_forget_tid(subject->image, taken->tid);
}

static void note_gaps(struct subject *subject, struct hc_notes *notes)
{
    struct hc_watched_image *watched = subject->watched;

    if (watched->denial_text && !subject->has_told_denial)
        hc_notes_add(notes, HC_KEY_WAITS_DENIED, watched->denial_text, 1);
    subject->has_told_denial = watched->denial_text != NULL;
    if (watched->brief_threads >= BRIEF_THREADS_A_NOTE) {
        hc_notes_add(notes, HC_KEY_WAITS_UNWATCHED,
                     "threads come and go between two looks; raise the setting waits", 1);
        watched->brief_threads = 0;
    }
}

/* Adds the waits of one thread, or of all if `tid` is 0. */
static void tell(struct hc_wait_source *source, struct subject *subject, pid_t tid)
{
    struct hc_watched_image *watched = subject->watched;
    g_autoptr(GArray) all_taken = g_array_new(FALSE, FALSE, sizeof(struct taken_waits));
    g_autoptr(GArray) descriptions = NULL;
    GHashTableIter threads;
    void *thread = NULL;

    hc_watcher_lock(source->watcher);
    if (tid) {
        if ((thread = g_hash_table_lookup(watched->threads, GINT_TO_POINTER(tid))))
            take_waits(thread, all_taken);
    } else {
        g_hash_table_iter_init(&threads, watched->threads);
        while (g_hash_table_iter_next(&threads, NULL, &thread))
            take_waits(thread, all_taken);
        hc_watched_image_prune(watched);
    }
    if (watched->context.reader)
        descriptions = hc_stack_reader_take_descriptions(watched->context.reader);
    note_gaps(subject, &source->recorder->window.notes);
    hc_watcher_unlock(source->watcher);

    add_descriptions(subject, descriptions);
    for (guint i = 0; i < all_taken->len; i++)
        add_taken(source, subject, &g_array_index(all_taken, struct taken_waits, i));
}

void hc_wait_source_end_thread(struct hc_wait_source *source, struct hc_image *image, pid_t tid,
                               uint64_t time_ns)
{
    struct subject *subject = g_hash_table_lookup(source->subjects, image);

    if (!subject || tid <= 0)
        return;
    hc_watcher_lock(source->watcher);
    hc_watched_image_end_thread(subject->watched, tid, source->recorder->start_ns + time_ns);
    hc_watcher_unlock(source->watcher);
    tell(source, subject, tid);
}

static void add_unseen_life(struct hc_wait_source *source, const struct subject *subject,
                            uint64_t cpu_ns, uint64_t time_ns)
{
    int64_t waited_ns =
        (int64_t)(time_ns - subject->start_ns - (cpu_ns - MIN(subject->cpu_at_start_ns, cpu_ns)));
    g_auto(GStrv) words = g_strsplit(subject->image->process->command, " ", 2);
    g_autofree char *program = g_path_get_basename(words[0] ? words[0] : "");
    char name[HC_THREAD_NAME_BYTES] = "";

    if (waited_ns < LEAST_UNSEEN_WAIT_MS * HC_NS_A_MS)
        return;
    g_strlcpy(name, program, sizeof name);
    add_sleep(source, subject, hc_image_thread_by_tid(subject->image, subject->watched->pid, name),
              &(struct hc_raw_wait){NULL, source->recorder->start_ns + time_ns, waited_ns});
}

void hc_wait_source_exit(struct hc_wait_source *source, struct hc_image *image,
                         const struct hc_cpu_usage *usage, uint64_t time_ns)
{
    struct subject *subject = g_hash_table_lookup(source->subjects, image);
    uint64_t cpu_ns = usage->user_ns + usage->system_ns;

    if (!subject)
        return;
    hc_watcher_lock(source->watcher);
    bool was_missed = !subject->watched->was_seen && !subject->watched->has_ended &&
                      hc_watcher_is_looking_at(source->watcher, subject->watched);
    hc_watched_image_end(subject->watched, source->recorder->start_ns + time_ns, cpu_ns);
    hc_watcher_unlock(source->watcher);
    if (was_missed)
        add_unseen_life(source, subject, cpu_ns, time_ns);
    tell(source, subject, 0);
}

void hc_wait_source_forget(struct hc_wait_source *source, struct hc_image *image)
{
    struct subject *subject = g_hash_table_lookup(source->subjects, image);

    if (!subject)
        return;

    struct hc_watched_image *watched = subject->watched;
    hc_watcher_lock(source->watcher);
    hc_watcher_remove(source->watcher, watched);
    hc_watcher_unlock(source->watcher);

    const struct hc_watched_thread *first =
        g_hash_table_lookup(watched->threads, GINT_TO_POINTER(watched->pid));
    if (first && first->is_counting && !first->has_ended) {
        source->heir_pid = watched->pid;
        source->inheritance = first->time_split;
    }
    hc_watched_image_end(watched, watched->looked_ns, 0);
    tell(source, subject, 0);
    g_hash_table_remove(source->subjects, image);
    free_subject(subject);
}

void hc_wait_source_finish(struct hc_wait_source *source)
{
    if (!source->watcher)
        return;
    hc_watcher_lock(source->watcher);
    hc_watcher_finish(source->watcher);
    hc_watcher_unlock(source->watcher);
}

void hc_wait_source_update_window(struct hc_wait_source *source)
{
    GHashTableIter subjects;

    if (!source->watcher)
        return;
    hc_watcher_lock(source->watcher);
    hc_watcher_catch_up(source->watcher);
    hc_watcher_unlock(source->watcher);
    g_hash_table_iter_init(&subjects, source->subjects);
    for (void *subject; g_hash_table_iter_next(&subjects, NULL, &subject);)
        tell(source, subject, 0);
}

static void keep_place(const struct hc_resting_place *place, struct hc_sweep *sweep)
{
    if (place)
        hc_sweep_keep(sweep, HC_NODES, place->node);
}

static void keep_places(void *tid G_GNUC_UNUSED, void *value, void *sweep)
{
    const struct hc_watched_thread *thread = value;

    keep_place(thread->last_place, sweep);
    for (guint i = 0; thread->waits && i < thread->waits->len; i++)
        keep_place(g_array_index(thread->waits, struct hc_raw_wait, i).place, sweep);
}

static void keep_subject(void *image G_GNUC_UNUSED, void *value, void *sweep)
{
    const struct subject *subject = value;

    hc_code_map_keep(subject->code, sweep);
    g_hash_table_foreach(subject->watched->threads, keep_places, sweep);
}

void hc_wait_source_keep(const struct hc_wait_source *source, struct hc_sweep *sweep)
{
    if (!source->watcher)
        return;
    hc_watcher_lock(source->watcher);
    g_hash_table_foreach(source->subjects, keep_subject, sweep);
    hc_watcher_unlock(source->watcher);
}
