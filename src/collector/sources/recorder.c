#include "collector/sources/recorder.h"

#include "collector/naming/anonymous.h"
#include "collector/naming/attempts.h"
#include "collector/system/clock.h"
#include "stacks/unwind/failure.h"

#include <sys/sysinfo.h>

/* A thread may have been running for a while when the collector starts. */
static const uint64_t HEAD_START_NS = 10ULL * HC_NS_A_SECOND;

enum { MOST_ENDED_IMAGES = 256 };

/* What a child needs of an image. It outlasts the image, as the child may first speak later. */
struct ancestor {
    const struct hc_process *process;
    struct hc_outcomes *outcomes;
};

/* A process between one fork or exec and the next. */
struct image {
    const struct hc_process *process;
    struct hc_member *member;
    struct hc_code_map *code;
    struct hc_attempts *attempts;
    struct hc_anonymous_code *anonymous;
    guint32 local_pid;   /* 0 in another pid namespace */
    GHashTable *threads; /* the live ones that were sampled, by number */
};

struct event {
    const void *record;
    struct image *image;
    struct hc_binary *binary;
    uint64_t time_ns; /* since the start */
};

static void free_ancestor(void *data)
{
    struct ancestor *ancestor = data;

    hc_outcomes_release(ancestor->outcomes);
    g_free(ancestor);
}

static void free_image(void *data)
{
    struct image *image = data;

    hc_anonymous_code_finish(image->anonymous);
    hc_anonymous_code_release(image->anonymous);
    hc_attempts_free(image->attempts);
    hc_code_map_free(image->code);
    g_hash_table_unref(image->threads);
    g_free(image);
}

static void end_image(uint32_t number, void *context)
{
    struct hc_recorder *recorder = context;

    g_hash_table_remove(recorder->images, GUINT_TO_POINTER(number));
    g_queue_push_tail(&recorder->ended_images, GUINT_TO_POINTER(number));
    if (recorder->ended_images.length > MOST_ENDED_IMAGES)
        g_hash_table_remove(recorder->ancestors, g_queue_pop_head(&recorder->ended_images));
}

void hc_recorder_init(struct hc_recorder *recorder, struct hc_catalog *catalog,
                      struct hc_symbols *symbols, struct hc_channel *channel, pid_t first_pid,
                      uint64_t start_ns)
{
    *recorder = (struct hc_recorder){
        .catalog = catalog,
        .tree = hc_tree_new(first_pid, end_image, recorder),
        .channel = channel,
        .images = g_hash_table_new_full(NULL, NULL, NULL, free_image),
        .ancestors = g_hash_table_new_full(NULL, NULL, NULL, free_ancestor),
        .first_pid = first_pid,
        .start_ns = start_ns,
        .processors = get_nprocs_conf(),
    };
    hc_window_init(&recorder->window);
    recorder->namer = hc_namer_new(catalog, symbols);
    recorder->fingerprints = hc_fingerprints_new(catalog);
    hc_heat_init(&recorder->heat);
    hc_recorder_adopt_settings(recorder, 0, recorder->window.settings);
}

void hc_recorder_clear(struct hc_recorder *recorder)
{
    g_hash_table_unref(recorder->images);
    g_hash_table_unref(recorder->ancestors);
    hc_heat_clear(&recorder->heat);
    hc_fingerprints_free(recorder->fingerprints);
    hc_namer_free(recorder->namer);
    hc_tree_free(recorder->tree);
    g_queue_clear(&recorder->ended_images);
    hc_window_clear(&recorder->window);
}

void hc_recorder_count_damage(struct hc_recorder *recorder, uint64_t records)
{
    if (records > 0)
        hc_notes_add(&recorder->window.losses, "damaged", NULL, records);
}

/* A time outside the run, from a time namespace or a scribble, becomes the present. */
static uint64_t time_since_start(struct hc_recorder *recorder, uint64_t monotonic_ns)
{
    uint64_t time_ns = monotonic_ns - recorder->start_ns;

    if (time_ns > recorder->clock_ns)
        recorder->clock_ns = hc_monotonic_ns() - recorder->start_ns;
    return MIN(time_ns, recorder->clock_ns);
}

/* All that the machine could have done by `time_ns` after the start. */
static uint64_t most_cpu_ns(const struct hc_recorder *recorder, uint64_t time_ns)
{
    return (time_ns + HEAD_START_NS) * recorder->processors;
}

static bool is_possible(const struct hc_recorder *recorder, const struct hc_sample_record *sample)
{
    uint64_t most_ns = most_cpu_ns(recorder, recorder->clock_ns);

    return (sample->is_by_hand || sample->cpu_ns <= most_ns) &&
           sample->count <= (double)most_ns / HC_NS_A_SECOND * hc_settings[HC_HZ].most;
}

static void change_setting(struct hc_recorder *recorder, uint64_t time_ns, enum hc_setting_id id,
                           double value)
{
    hc_ledger_set(&recorder->heat.ledger, id, value);
    hc_window_set(&recorder->window, time_ns, id, value);
    if (id == HC_HZ)
        recorder->window.period_ns = (uint64_t)(HC_NS_A_SECOND / value);
}

void hc_recorder_adopt_settings(struct hc_recorder *recorder, uint64_t time_ns,
                                const double settings[HC_NUMERIC_SETTINGS])
{
    for (int id = 0; id < HC_NUMERIC_SETTINGS; id++)
        if (id != HC_TOTAL)
            change_setting(recorder, time_ns, id, settings[id]);
}

static const struct hc_process *add_process(struct hc_recorder *recorder,
                                            const struct hc_process *parent, pid_t pid,
                                            const char *command)
{
    const struct hc_process *process =
        hc_catalog_add_process(recorder->catalog, parent, pid, command);

    g_ptr_array_add(recorder->window.processes, (void *)process);
    return process;
}

static void set_first_process(struct hc_recorder *recorder, const struct hc_process *process)
{
    recorder->first_process = process;
    recorder->window.command = process->command;
}

void hc_recorder_assume_first(struct hc_recorder *recorder, const char *command)
{
    if (!recorder->first_process)
        set_first_process(recorder, add_process(recorder, NULL, recorder->first_pid, command));
}

/* The image that forked or execed this one; for a spawned process, the one that spawned it. */
static const struct hc_process *parent_of(const struct hc_recorder *recorder,
                                          const struct hc_process_record *record)
{
    uint32_t number = record->forked_from;

    if (!number && !record->pid_is_foreign) {
        number = hc_tree_image_of(recorder->tree, record->pid);
        if (!number && record->pid != recorder->first_pid)
            number = hc_tree_image_of(recorder->tree, record->parent_pid);
    }

    /* What has an unknown parent still descends from the first process. */
    const struct ancestor *parent =
        g_hash_table_lookup(recorder->ancestors, GUINT_TO_POINTER(number));
    return parent ? parent->process : recorder->first_process;
}

static struct ancestor *add_ancestor(struct hc_recorder *recorder,
                                     const struct hc_process_record *record)
{
    const struct ancestor *forked_from =
        g_hash_table_lookup(recorder->ancestors, GUINT_TO_POINTER(record->forked_from));
    struct ancestor *ancestor = g_new0(struct ancestor, 1);

    ancestor->process =
        add_process(recorder, parent_of(recorder, record), record->pid, record->command);
    ancestor->outcomes = hc_outcomes_new(forked_from ? forked_from->outcomes : NULL);
    g_hash_table_insert(recorder->ancestors, GUINT_TO_POINTER(record->head.process), ancestor);
    return ancestor;
}

static struct hc_anonymous_code *anonymous_code_of(struct hc_recorder *recorder,
                                                   const struct event *event)
{
    const struct hc_process_record *record = event->record;
    const struct image *parent =
        g_hash_table_lookup(recorder->images, GUINT_TO_POINTER(record->forked_from));

    return hc_anonymous_code_new(recorder->catalog, &recorder->window, record,
                                 recorder->start_ns + event->time_ns,
                                 parent ? parent->anonymous : NULL);
}

static void take_process(struct hc_recorder *recorder, const struct event *event)
{
    const struct hc_process_record *record = event->record;
    struct ancestor *ancestor = add_ancestor(recorder, record);
    struct image *image = g_new(struct image, 1);

    image->process = ancestor->process;
    image->member = hc_tree_join(recorder->tree, record);
    image->code = hc_code_map_new(recorder->namer, record);
    image->attempts =
        hc_attempts_new(recorder->catalog, &recorder->window, image->code, ancestor->outcomes);
    image->anonymous = anonymous_code_of(recorder, event);
    image->local_pid = record->pid_is_foreign ? 0 : record->pid;
    image->threads = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(recorder->images, GUINT_TO_POINTER(record->head.process), image);
    if (!hc_tree_is_first(recorder->tree, image->member))
        return;
    hc_recorder_adopt_settings(recorder, recorder->first_process ? event->time_ns : 0,
                               record->settings);
    if (!recorder->first_process)
        set_first_process(recorder, image->process);
}

static void take_exit(struct hc_recorder *recorder, const struct event *event)
{
    hc_anonymous_code_finish(event->image->anonymous);
    hc_tree_exit(recorder->tree, event->image->member, event->record);
}

static void take_module(struct hc_recorder *recorder G_GNUC_UNUSED, const struct event *event)
{
    hc_code_map_add_module(event->image->code, event->record, event->binary);
}

static void take_object(struct hc_recorder *recorder G_GNUC_UNUSED, const struct event *event)
{
    hc_code_map_add_object(event->image->code, event->record);
}

static void take_compiled_code(struct hc_recorder *recorder G_GNUC_UNUSED,
                               const struct event *event)
{
    hc_code_map_add_compiled(event->image->code, event->record);
}

static void take_code_bytes(struct hc_recorder *recorder G_GNUC_UNUSED, const struct event *event)
{
    hc_attempts_add_bytes(event->image->attempts, event->record);
}

static void take_compile(struct hc_recorder *recorder, const struct event *event)
{
    if (!hc_attempts_end(event->image->attempts, event->record, event->time_ns))
        hc_recorder_count_damage(recorder, 1);
}

static void take_code_freed(struct hc_recorder *recorder G_GNUC_UNUSED, const struct event *event)
{
    const struct hc_code_freed_record *record = event->record;

    hc_attempts_free_code(event->image->attempts, record->compile, event->time_ns);
}

static const struct hc_thread *thread_of(struct hc_recorder *recorder, struct image *image,
                                         const struct hc_thread_identity *identity)
{
    void *number = GUINT_TO_POINTER(identity->number);
    const struct hc_thread *thread = g_hash_table_lookup(image->threads, number);
    char name[HC_THREAD_NAME_BYTES + 1] = "";

    memcpy(name, identity->name, HC_THREAD_NAME_BYTES);
    if (thread) {
        if (hc_catalog_rename_thread(recorder->catalog, thread, name))
            g_ptr_array_add(recorder->window.renamed_threads, (void *)thread);
        return thread;
    }
    thread = hc_catalog_add_thread(recorder->catalog, image->process, identity->tid, name);
    g_hash_table_insert(image->threads, number, (void *)thread);
    return thread;
}

static const struct hc_node *node_of(struct hc_recorder *recorder, const struct event *event)
{
    const struct hc_sample_record *record = event->record;
    struct image *image = event->image;
    static const struct hc_frame nowhere;
    const struct hc_frame *frames = record->depth ? record->innermost_first : &nowhere;
    const struct hc_node *node = NULL;
    size_t hidden = hc_code_map_hidden_frames(image->code, frames, record->depth);

    for (size_t i = MAX(record->depth, 1); i-- > hidden;) {
        if (frames[i].kind == HC_FRAME_NATIVE && frames[i].module == 0 && frames[i].address != 0) {
            node = hc_anonymous_code_node(image->anonymous, node, frames[i].address, record->end,
                                          recorder->start_ns + event->time_ns);
            continue;
        }
        struct hc_place place = hc_code_map_find(image->code, &frames[i]);
        node = hc_catalog_node(recorder->catalog, node, place.object, place.line, place.site,
                               record->end);
    }
    return node;
}

static void take_sample(struct hc_recorder *recorder, const struct event *event)
{
    const struct hc_sample_record *record = event->record;

    if (!is_possible(recorder, record)) {
        hc_recorder_count_damage(recorder, 1);
        return;
    }
    if (record->cpu_ns > G_MAXINT64 - recorder->sampled.cpu_ns) {
        hc_notes_add(&recorder->window.losses, "too much time", NULL, record->count);
        return;
    }
    struct hc_sample sample = {
        .time_ns = event->time_ns,
        .node = node_of(recorder, event),
        .thread = thread_of(recorder, event->image, &record->thread),
        .weight = {record->count, record->cpu_ns},
    };
    hc_window_add_sample(&recorder->window, &sample);
    hc_weight_add(&recorder->sampled, sample.weight);
    hc_heat_charge(&recorder->heat, recorder->catalog, &sample);
    hc_fingerprints_notice(recorder->fingerprints, sample.node, event->image->local_pid);
    if (!record->is_by_hand)
        hc_member_add_sample(event->image->member, recorder->start_ns + event->time_ns,
                             record->cpu_ns);
}

static void take_thread_end(struct hc_recorder *recorder, const struct event *event)
{
    const struct hc_thread_end_record *record = event->record;

    thread_of(recorder, event->image, &record->thread);
    g_hash_table_remove(event->image->threads, GUINT_TO_POINTER(record->thread.number));
}

static void take_trigger(struct hc_recorder *recorder, const struct event *event)
{
    const struct hc_trigger_record *record = event->record;
    struct hc_trigger trigger = {
        .time_ns = event->time_ns,
        .object = hc_code_map_find(event->image->code, &record->frame).object,
        .process = event->image->process,
        .charge = record->charge,
        .share = MIN(record->share, 1),
    };

    g_array_append_vals(recorder->window.triggers, &trigger, 1);
}

static void take_setting(struct hc_recorder *recorder, const struct event *event)
{
    const struct hc_setting_record *record = event->record;

    if (hc_tree_is_first(recorder->tree, event->image->member))
        change_setting(recorder, event->time_ns, record->id, record->value);
}

static void take_reset(struct hc_recorder *recorder, const struct event *event)
{
    if (hc_tree_is_first(recorder->tree, event->image->member))
        hc_ledger_reset(&recorder->heat.ledger);
}

static void take_note(struct hc_recorder *recorder, const struct event *event)
{
    static const char *const keys[HC_NOTES] = {
        [HC_NOTE_PERF_CLOCK] = HC_KEY_PERF_CLOCK,
        [HC_NOTE_PERF_DENIED] = HC_KEY_PERF_DENIED,
        [HC_NOTE_THREAD_UNSAMPLED] = HC_KEY_THREAD_UNSAMPLED,
        [HC_NOTE_CONFINED] = HC_KEY_CONFINED,
        [HC_NOTE_STOPPED] = HC_KEY_STOPPED,
        [HC_NOTE_NO_LIBUNWIND] = HC_KEY_NO_LIBUNWIND,
    };
    const struct hc_note_record *record = event->record;
    const char *detail = record->error ? g_strerror(record->error) : "";

    if (record->note == HC_NOTE_NO_LIBUNWIND)
        detail = hc_libunwind_failure_text(record->error);
    hc_notes_add(&recorder->window.notes, keys[record->note], detail, 1);
}

static void (*const takers[])(struct hc_recorder *recorder, const struct event *event) = {
    [HC_RECORD_PROCESS] = take_process,
    [HC_RECORD_EXIT] = take_exit,
    [HC_RECORD_MODULE] = take_module,
    [HC_RECORD_OBJECT] = take_object,
    [HC_RECORD_SAMPLE] = take_sample,
    [HC_RECORD_THREAD_END] = take_thread_end,
    [HC_RECORD_TRIGGER] = take_trigger,
    [HC_RECORD_SETTING] = take_setting,
    [HC_RECORD_RESET] = take_reset,
    [HC_RECORD_NOTE] = take_note,
    [HC_RECORD_COMPILED_CODE] = take_compiled_code,
    [HC_RECORD_CODE_BYTES] = take_code_bytes,
    [HC_RECORD_COMPILE] = take_compile,
    [HC_RECORD_CODE_FREED] = take_code_freed,
};

void hc_recorder_take(const struct hc_record *record, struct hc_binary *binary, void *context)
{
    struct hc_recorder *recorder = context;
    void *number = GUINT_TO_POINTER(record->process);
    struct event event = {
        .record = record,
        .image = g_hash_table_lookup(recorder->images, number),
        .binary = binary,
        .time_ns = time_since_start(recorder, record->time_ns),
    };

    /* An image announces itself once, before anything else. */
    if (record->type == HC_RECORD_PROCESS ? g_hash_table_contains(recorder->ancestors, number)
                                          : !event.image) {
        hc_recorder_count_damage(recorder, 1);
        return;
    }
    recorder->latest_record_ns = MAX(recorder->latest_record_ns, event.time_ns);
    takers[record->type](recorder, &event);
}

static void seek_late_names(void *number G_GNUC_UNUSED, void *value, void *time_ns)
{
    const struct image *image = value;

    hc_anonymous_code_catch_up(image->anonymous, *(const uint64_t *)time_ns);
}

void hc_recorder_update_window(struct hc_recorder *recorder, uint64_t wall_ns)
{
    struct hc_window *window = &recorder->window;
    struct hc_cpu_time cpu = hc_tree_cpu_time(recorder->tree);
    uint64_t end_ns = MAX(hc_window_end_ns(window), MAX(wall_ns, recorder->latest_record_ns));
    uint64_t now_ns = hc_monotonic_ns();

    g_hash_table_foreach(recorder->images, seek_late_names, &now_ns);
    hc_fingerprints_gather(recorder->fingerprints);
    window->wall_ns = end_ns - window->start_ns;
    window->user_ns += (gint64)(cpu.user_ns - recorder->cpu.user_ns);
    window->system_ns += (gint64)(cpu.system_ns - recorder->cpu.system_ns);
    window->has_kernel_times = true;
    recorder->cpu = cpu;
    /* Charges by hand come at any rate, but none takes less than a nanosecond. */
    hc_tell_losses(&recorder->losses, recorder->channel,
                   most_cpu_ns(recorder, now_ns - recorder->start_ns), window);
}

static void keep_thread(void *number G_GNUC_UNUSED, void *thread, void *sweep)
{
    hc_sweep_keep(sweep, HC_THREADS, thread);
}

static void keep_image(void *number G_GNUC_UNUSED, void *value, void *sweep)
{
    const struct image *image = value;

    hc_code_map_keep(image->code, sweep);
    hc_anonymous_code_keep(image->anonymous, sweep);
    g_hash_table_foreach(image->threads, keep_thread, sweep);
}

static void keep_ancestor(void *number G_GNUC_UNUSED, void *value, void *sweep)
{
    const struct ancestor *ancestor = value;

    hc_sweep_keep(sweep, HC_PROCESSES, ancestor->process);
    hc_outcomes_keep(ancestor->outcomes, sweep);
}

void hc_recorder_keep(const struct hc_recorder *recorder, struct hc_sweep *sweep)
{
    hc_window_keep(&recorder->window, sweep);
    hc_sweep_keep(sweep, HC_PROCESSES, recorder->first_process);
    hc_namer_keep(recorder->namer, sweep);
    g_hash_table_foreach(recorder->images, keep_image, sweep);
    g_hash_table_foreach(recorder->ancestors, keep_ancestor, sweep);
}

void hc_recorder_sweep(struct hc_recorder *recorder, const struct hc_sweep *sweep)
{
    hc_heat_sweep(&recorder->heat, sweep);
    hc_fingerprints_sweep(recorder->fingerprints, sweep);
}
