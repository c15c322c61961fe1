#include "collector/sources/channel_source.h"

#include "collector/naming/attempts.h"
#include "collector/naming/python_codes.h"
#include "collector/sources/image.h"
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

/* An image, and what only its own records can tell. */
struct sender {
    struct hc_image image;
    struct hc_member *member;
    struct hc_attempts *attempts;
};

struct event {
    const void *record;
    struct sender *sender;
    struct hc_binary *binary;
    uint64_t time_ns; /* since the start */
};

static void free_ancestor(void *data)
{
    struct ancestor *ancestor = data;

    hc_outcomes_release(ancestor->outcomes);
    g_free(ancestor);
}

static void free_sender(void *data)
{
    struct sender *sender = data;

    hc_attempts_free(sender->attempts);
    hc_image_clear(&sender->image);
    g_free(sender);
}

static void end_image(uint32_t number, void *context)
{
    struct hc_channel_source *source = context;
    struct sender *sender = g_hash_table_lookup(source->senders, GUINT_TO_POINTER(number));

    if (sender)
        hc_wait_source_forget(&source->waits, &sender->image);
    g_hash_table_remove(source->senders, GUINT_TO_POINTER(number));
    g_queue_push_tail(&source->ended_images, GUINT_TO_POINTER(number));
    if (source->ended_images.length > MOST_ENDED_IMAGES)
        g_hash_table_remove(source->ancestors, g_queue_pop_head(&source->ended_images));
}

void hc_channel_source_init(struct hc_channel_source *source, struct hc_recorder *recorder,
                            struct hc_channel *channel, pid_t first_pid)
{
    *source = (struct hc_channel_source){
        .recorder = recorder,
        .channel = channel,
        .tree = hc_tree_new(recorder, first_pid, end_image, source),
        .senders = g_hash_table_new_full(NULL, NULL, NULL, free_sender),
        .ancestors = g_hash_table_new_full(NULL, NULL, NULL, free_ancestor),
        .first_pid = first_pid,
        .processors = get_nprocs_conf(),
    };
    hc_wait_source_init(&source->waits, recorder, &channel->control);
}

void hc_channel_source_clear(struct hc_channel_source *source)
{
    hc_wait_source_clear(&source->waits);
    g_hash_table_unref(source->senders);
    g_hash_table_unref(source->ancestors);
    hc_tree_free(source->tree);
    g_queue_clear(&source->ended_images);
}

/* A time outside the run, from a time namespace or a scribble, becomes the present. */
static uint64_t time_since_start(struct hc_channel_source *source, uint64_t monotonic_ns)
{
    uint64_t time_ns = monotonic_ns - source->recorder->start_ns;

    if (time_ns > source->clock_ns)
        source->clock_ns = hc_monotonic_ns() - source->recorder->start_ns;
    return MIN(time_ns, source->clock_ns);
}

/* All that the machine could have done by `time_ns` after the start. */
static uint64_t most_cpu_ns(const struct hc_channel_source *source, uint64_t time_ns)
{
    return (time_ns + HEAD_START_NS) * source->processors;
}

static bool is_possible(const struct hc_channel_source *source,
                        const struct hc_sample_record *sample)
{
    uint64_t most_ns = most_cpu_ns(source, source->clock_ns);

    return (sample->is_by_hand || sample->cpu_ns <= most_ns) &&
           sample->count <= (double)most_ns / HC_NS_A_SECOND * hc_settings[HC_HZ].most;
}

void hc_channel_source_assume_first(struct hc_channel_source *source, const char *command)
{
    if (source->recorder->first_process)
        return;

    const struct hc_process *process =
        hc_recorder_add_process(source->recorder, NULL, source->first_pid, command);
    hc_recorder_set_first_process(source->recorder, process);
    hc_tree_assume_first(source->tree, process);
}

/* The image that forked or execed this one; for a spawned process, the one that spawned it. */
static const struct hc_process *parent_of(const struct hc_channel_source *source,
                                          const struct hc_process_record *record)
{
    uint32_t number = record->forked_from;

    if (!number && !record->pid_is_foreign) {
        number = hc_tree_image_of(source->tree, record->pid);
        if (!number && record->pid != source->first_pid)
            number = hc_tree_image_of(source->tree, record->parent_pid);
    }

    /* What has an unknown parent still descends from the first process. */
    const struct ancestor *parent =
        g_hash_table_lookup(source->ancestors, GUINT_TO_POINTER(number));
    return parent ? parent->process : source->recorder->first_process;
}

static struct ancestor *add_ancestor(struct hc_channel_source *source,
                                     const struct hc_process_record *record)
{
    const struct ancestor *forked_from =
        g_hash_table_lookup(source->ancestors, GUINT_TO_POINTER(record->forked_from));
    struct ancestor *ancestor = g_new0(struct ancestor, 1);

    ancestor->process = hc_recorder_add_process(source->recorder, parent_of(source, record),
                                                record->pid, record->command);
    hc_catalog_name_program(source->recorder->catalog, ancestor->process, record->name_bytes);
    ancestor->outcomes = hc_outcomes_new(forked_from ? forked_from->outcomes : NULL);
    g_hash_table_insert(source->ancestors, GUINT_TO_POINTER(record->head.process), ancestor);
    return ancestor;
}

static void take_process(struct hc_channel_source *source, const struct event *event)
{
    const struct hc_process_record *record = event->record;
    struct ancestor *ancestor = add_ancestor(source, record);
    struct sender *sender = g_new(struct sender, 1);

    if (source->channel->is_recording && !source->recorder->first_process &&
        record->pid == source->first_pid)
        hc_tree_leave_out_past(source->tree, &record->usage);
    sender->member = hc_tree_join(source->tree, record, ancestor->process, event->time_ns);

    const struct sender *parent =
        g_hash_table_lookup(source->senders, GUINT_TO_POINTER(record->forked_from));
    hc_image_init(&sender->image, source->recorder, ancestor->process, record, event->time_ns,
                  parent ? &parent->image : NULL);
    sender->attempts = hc_attempts_new(source->recorder->catalog, &source->recorder->window,
                                       sender->image.code, ancestor->outcomes);
    g_hash_table_insert(source->senders, GUINT_TO_POINTER(record->head.process), sender);
    hc_wait_source_follow(&source->waits, &sender->image, record, event->time_ns);
    if (!hc_tree_is_first(source->tree, sender->member))
        return;
    hc_recorder_adopt_settings(
        source->recorder, source->recorder->first_process ? event->time_ns : 0, record->settings);
    if (!source->recorder->first_process)
        hc_recorder_set_first_process(source->recorder, sender->image.process);
}

static void take_exit(struct hc_channel_source *source, const struct event *event)
{
    const struct hc_exit_record *record = event->record;

    hc_wait_source_exit(&source->waits, &event->sender->image, &record->usage, event->time_ns);
    hc_anonymous_code_finish(event->sender->image.anonymous);
    hc_tree_exit(source->tree, event->sender->member, event->record, event->time_ns);
}

static void take_exec(struct hc_channel_source *source G_GNUC_UNUSED, const struct event *event)
{
    hc_member_exec(event->sender->member, event->record, event->time_ns);
}

static void take_module(struct hc_channel_source *source G_GNUC_UNUSED, const struct event *event)
{
    hc_code_map_add_module(event->sender->image.code, event->record, event->binary);
}

static void take_object(struct hc_channel_source *source G_GNUC_UNUSED, const struct event *event)
{
    hc_code_map_add_object(event->sender->image.code, event->record);
}

static void take_python_code(struct hc_channel_source *source G_GNUC_UNUSED,
                             const struct event *event)
{
    hc_code_map_add_python_code(event->sender->image.code, event->record);
}

static void take_python_dropped(struct hc_channel_source *source, const struct event *event)
{
    const struct hc_python_dropped_record *record = event->record;

    hc_notes_add(&source->recorder->window.notes, HC_KEY_PYTHON_DROPPED, "", record->count);
}

static void take_compiled_code(struct hc_channel_source *source G_GNUC_UNUSED,
                               const struct event *event)
{
    hc_code_map_add_compiled(event->sender->image.code, event->record);
}

static void take_code_bytes(struct hc_channel_source *source G_GNUC_UNUSED,
                            const struct event *event)
{
    hc_attempts_add_bytes(event->sender->attempts, event->record);
}

static void take_compile(struct hc_channel_source *source, const struct event *event)
{
    if (!hc_attempts_end(event->sender->attempts, event->record, event->time_ns))
        hc_recorder_count_damage(source->recorder, 1);
}

static void take_code_freed(struct hc_channel_source *source G_GNUC_UNUSED,
                            const struct event *event)
{
    const struct hc_code_freed_record *record = event->record;

    hc_attempts_free_code(event->sender->attempts, record->compile, event->time_ns);
}

static void take_sample(struct hc_channel_source *source, const struct event *event)
{
    const struct hc_sample_record *record = event->record;
    struct hc_raw_sample sample = {
        .time_ns = event->time_ns,
        .thread = &record->thread,
        .weight = {record->count, record->cpu_ns},
        .innermost_first = record->innermost_first,
        .depth = record->depth,
        .end = record->end,
    };

    if (!is_possible(source, record)) {
        hc_recorder_count_damage(source->recorder, 1);
        return;
    }
    hc_image_add_sample(&event->sender->image, &sample);
    if (!record->is_by_hand)
        hc_member_add_sample(event->sender->member, source->recorder->start_ns + event->time_ns,
                             record->cpu_ns);
}

static void take_thread_end(struct hc_channel_source *source, const struct event *event)
{
    const struct hc_thread_end_record *record = event->record;

    hc_wait_source_end_thread(&source->waits, &event->sender->image, record->thread.tid,
                              event->time_ns);
    hc_image_end_thread(&event->sender->image, &record->thread);
}

static void take_trigger(struct hc_channel_source *source, const struct event *event)
{
    const struct hc_trigger_record *record = event->record;
    struct hc_trigger trigger = {
        .time_ns = event->time_ns,
        .object = hc_code_map_find(event->sender->image.code, &record->frame).object,
        .process = event->sender->image.process,
        .charge = record->charge,
        .share = MIN(record->share, 1),
        .cause = hc_cause_of(record->cause),
    };

    g_array_append_vals(source->recorder->window.triggers, &trigger, 1);
}

static void take_setting(struct hc_channel_source *source, const struct event *event)
{
    const struct hc_setting_record *record = event->record;

    if (hc_tree_is_first(source->tree, event->sender->member))
        hc_recorder_set(source->recorder, event->time_ns, record->id, record->value);
}

static void take_reset(struct hc_channel_source *source, const struct event *event)
{
    if (hc_tree_is_first(source->tree, event->sender->member))
        hc_ledger_reset(&source->recorder->heat.ledger);
}

static char *detail_of(const struct hc_note_record *record)
{
    if (record->note == HC_NOTE_PYTHON_UNKNOWN)
        return hc_python_unknown_text(record->error);
    if (record->note == HC_NOTE_NO_LIBUNWIND)
        return g_strdup(hc_libunwind_failure_text(record->error));
    return g_strdup(record->error ? g_strerror(record->error) : "");
}

static void take_note(struct hc_channel_source *source, const struct event *event)
{
    static const char *const keys[HC_NOTES] = {
        [HC_NOTE_PERF_CLOCK] = HC_KEY_PERF_CLOCK,
        [HC_NOTE_PERF_DENIED] = HC_KEY_PERF_DENIED,
        [HC_NOTE_THREAD_UNSAMPLED] = HC_KEY_THREAD_UNSAMPLED,
        [HC_NOTE_CONFINED] = HC_KEY_CONFINED,
        [HC_NOTE_STOPPED] = HC_KEY_STOPPED,
        [HC_NOTE_NO_LIBUNWIND] = HC_KEY_NO_LIBUNWIND,
        [HC_NOTE_PYTHON_UNKNOWN] = HC_KEY_PYTHON_UNKNOWN,
    };
    const struct hc_note_record *record = event->record;
    g_autofree char *detail = detail_of(record);

    hc_notes_add(&source->recorder->window.notes, keys[record->note], detail, 1);
}

static void (*const takers[])(struct hc_channel_source *source, const struct event *event) = {
    [HC_RECORD_PROCESS] = take_process,
    [HC_RECORD_EXIT] = take_exit,
    [HC_RECORD_EXEC] = take_exec,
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
    [HC_RECORD_PYTHON_CODE] = take_python_code,
    [HC_RECORD_PYTHON_DROPPED] = take_python_dropped,
};

void hc_channel_source_take(struct hc_channel_source *source, const struct hc_record *record,
                            struct hc_binary *binary)
{
    void *number = GUINT_TO_POINTER(record->process);
    struct event event = {
        .record = record,
        .sender = g_hash_table_lookup(source->senders, number),
        .binary = binary,
        .time_ns = time_since_start(source, record->time_ns),
    };

    /* An image announces itself once, before anything else. */
    if (record->type == HC_RECORD_PROCESS ? g_hash_table_contains(source->ancestors, number)
                                          : !event.sender) {
        hc_recorder_count_damage(source->recorder, 1);
        return;
    }
    source->latest_record_ns = MAX(source->latest_record_ns, event.time_ns);
    if (record->type != HC_RECORD_SAMPLE)
        hc_last_stack_forget(&source->recorder->last_stack);
    takers[record->type](source, &event);
}

static void seek_late_names(void *number G_GNUC_UNUSED, void *value, void *time_ns)
{
    const struct sender *sender = value;

    hc_anonymous_code_catch_up(sender->image.anonymous, *(const uint64_t *)time_ns);
}

void hc_channel_source_update_window(struct hc_channel_source *source, uint64_t wall_ns)
{
    struct hc_recorder *recorder = source->recorder;
    uint64_t now_ns = hc_monotonic_ns();

    hc_wait_source_update_window(&source->waits);
    g_hash_table_foreach(source->senders, seek_late_names, &now_ns);
    hc_recorder_update_window(recorder, MAX(wall_ns, source->latest_record_ns),
                              hc_tree_cpu_time(source->tree));
    /* Charges by hand come at any rate, but none takes less than a nanosecond. */
    hc_tell_losses(&source->losses, source->channel,
                   most_cpu_ns(source, now_ns - recorder->start_ns), &recorder->window);
}

static void keep_sender(void *number G_GNUC_UNUSED, void *value, void *sweep)
{
    const struct sender *sender = value;

    hc_image_keep(&sender->image, sweep);
}

static void keep_ancestor(void *number G_GNUC_UNUSED, void *value, void *sweep)
{
    const struct ancestor *ancestor = value;

    hc_sweep_keep(sweep, HC_PROCESSES, ancestor->process);
    hc_outcomes_keep(ancestor->outcomes, sweep);
}

void hc_channel_source_keep(const struct hc_channel_source *source, struct hc_sweep *sweep)
{
    hc_wait_source_keep(&source->waits, sweep);
    g_hash_table_foreach(source->senders, keep_sender, sweep);
    g_hash_table_foreach(source->ancestors, keep_ancestor, sweep);
    hc_tree_keep(source->tree, sweep);
}
