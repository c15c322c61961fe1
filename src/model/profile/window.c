#include "model/profile/window.h"

#include <string.h>

const char *const hc_cause_names[HC_CAUSES] = {"", "watermark", "budget", "payback", "warm"};

/* The window's arrays of entries, and their kinds. */
static const struct {
    size_t offset;
    enum hc_entry_kind kind;
} entry_lists[] = {
    {offsetof(struct hc_window, processes), HC_PROCESSES},
    {offsetof(struct hc_window, compiles), HC_COMPILES},
    {offsetof(struct hc_window, freed_compiles), HC_COMPILES},
    {offsetof(struct hc_window, renamed_threads), HC_THREADS},
    {offsetof(struct hc_window, named_nodes), HC_NODES},
};

#define ENTRY_LIST(window, i) G_STRUCT_MEMBER(GPtrArray *, window, entry_lists[i].offset)

void hc_window_init(struct hc_window *window)
{
    *window = (struct hc_window){
        .samples = g_array_new(FALSE, FALSE, sizeof(struct hc_sample)),
        .waits = g_array_new(FALSE, FALSE, sizeof(struct hc_wait)),
        .triggers = g_array_new(FALSE, FALSE, sizeof(struct hc_trigger)),
        .setting_changes = g_array_new(FALSE, FALSE, sizeof(struct hc_setting_change)),
        .process_times = g_array_new(FALSE, FALSE, sizeof(struct hc_process_time)),
        .losses = hc_notes_new(),
        .notes = hc_notes_new(),
        .command = "",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(entry_lists); i++)
        ENTRY_LIST(window, i) = g_ptr_array_new();
    hc_settings_fill_with_defaults(window->settings);
}

void hc_window_clear(struct hc_window *window)
{
    g_array_unref(window->samples);
    g_array_unref(window->waits);
    g_array_unref(window->triggers);
    g_array_unref(window->setting_changes);
    g_array_unref(window->process_times);
    g_clear_pointer(&window->charges, g_array_unref);
    hc_notes_clear(&window->losses);
    hc_notes_clear(&window->notes);
    for (size_t i = 0; i < G_N_ELEMENTS(entry_lists); i++)
        g_ptr_array_unref(ENTRY_LIST(window, i));
}

static void take_state(struct hc_window *window, const struct hc_window *from)
{
    window->has_kernel_times = from->has_kernel_times;
    window->command = from->command;
    window->period_ns = from->period_ns;
    window->ended = from->ended;
    memcpy(window->settings, from->settings, sizeof window->settings);
}

void hc_window_init_after(struct hc_window *window, const struct hc_window *earlier)
{
    hc_window_init(window);
    take_state(window, earlier);
    window->start_ns = hc_window_end_ns(earlier);
}

void hc_window_advance(struct hc_window *window)
{
    struct hc_window closed = *window;

    hc_window_init_after(window, &closed);
    hc_window_clear(&closed);
}

static void append_all(GArray *array, const GArray *more)
{
    g_array_append_vals(array, more->data, more->len);
}

void hc_window_add(struct hc_window *sum, const struct hc_window *more)
{
    take_state(sum, more);
    sum->wall_ns += more->wall_ns;
    sum->user_ns = MAX(sum->user_ns + more->user_ns, 0);
    sum->system_ns = MAX(sum->system_ns + more->system_ns, 0);
    append_all(sum->samples, more->samples);
    hc_weight_add(&sum->sampled, more->sampled);
    append_all(sum->waits, more->waits);
    sum->waited_ns += more->waited_ns;
    sum->looks += more->looks;
    append_all(sum->triggers, more->triggers);
    append_all(sum->setting_changes, more->setting_changes);
    append_all(sum->process_times, more->process_times);
    hc_notes_add_all(&sum->losses, &more->losses);
    hc_notes_add_all(&sum->notes, &more->notes);
    for (size_t i = 0; i < G_N_ELEMENTS(entry_lists); i++)
        g_ptr_array_extend(ENTRY_LIST(sum, i), ENTRY_LIST(more, i), NULL, NULL);
    if (more->charges) {
        g_clear_pointer(&sum->charges, g_array_unref);
        sum->charges = g_array_copy(more->charges);
    }
}

void hc_window_add_sample(struct hc_window *window, const struct hc_sample *sample)
{
    hc_weight_add(&window->sampled, sample->weight);
    g_array_append_vals(window->samples, sample, 1);
}

void hc_window_add_wait(struct hc_window *window, const struct hc_wait *wait)
{
    struct hc_wait added = *wait;

    added.span_ns = MAX(wait->span_ns, wait->ns);
    window->waited_ns += wait->ns;
    window->looks += wait->count;
    g_array_append_val(window->waits, added);
}

void hc_window_set(struct hc_window *window, guint64 time_ns, enum hc_setting_id id, double value)
{
    struct hc_setting_change change = {time_ns, id, value, window->settings[id]};

    if (change.value != change.previous)
        g_array_append_val(window->setting_changes, change);
    window->settings[id] = value;
}

static int compare(guint64 a, guint64 b)
{
    return (a > b) - (a < b);
}

static int by_group(const void *left, const void *right)
{
    const struct hc_sample *a = left;
    const struct hc_sample *b = right;

    return compare(a->node->index, b->node->index)
               ?: compare(a->thread ? a->thread->index + 1 : 0,
                          b->thread ? b->thread->index + 1 : 0);
}

GArray *hc_window_group_samples(const struct hc_window *window)
{
    GArray *samples = g_array_copy(window->samples);

    g_array_sort(samples, by_group);
    return samples;
}

static guint hash_sum(const void *key)
{
    const struct hc_sample *sample = key;

    return (g_direct_hash(sample->node) * 31 + g_direct_hash(sample->thread)) * 31 +
           (guint)sample->address;
}

static gboolean is_same_sum(const void *left, const void *right)
{
    const struct hc_sample *a = left;
    const struct hc_sample *b = right;

    return hc_samples_are_one_group(a, b) && a->address == b->address;
}

GArray *hc_window_sum_samples(const struct hc_window *window)
{
    /* Sized so that it never moves: the set points into it. */
    GArray *sums = g_array_sized_new(FALSE, FALSE, sizeof(struct hc_sample), window->samples->len);
    g_autoptr(GHashTable) groups = g_hash_table_new(hash_sum, is_same_sum);

    for (guint i = 0; i < window->samples->len; i++) {
        const struct hc_sample *sample = hc_window_sample(window, i);
        struct hc_sample *sum = g_hash_table_lookup(groups, sample);

        if (sum) {
            sum->time_ns = MAX(sum->time_ns, sample->time_ns);
            hc_weight_add(&sum->weight, sample->weight);
        } else {
            g_array_append_vals(sums, sample, 1);
            g_hash_table_add(groups, &g_array_index(sums, struct hc_sample, sums->len - 1));
        }
    }
    return sums;
}

/* Each kind of event begins with its time. */
static int by_time(const void *left, const void *right)
{
    return compare(*(const guint64 *)left, *(const guint64 *)right);
}

void hc_sort_by_time(GArray *events)
{
    g_array_sort(events, by_time);
}

void hc_window_keep(const struct hc_window *window, struct hc_sweep *sweep)
{
    hc_sweep_keep_text(sweep, window->command);
    for (guint i = 0; i < window->samples->len; i++) {
        hc_sweep_keep(sweep, HC_NODES, hc_window_sample(window, i)->node);
        hc_sweep_keep(sweep, HC_THREADS, hc_window_sample(window, i)->thread);
    }
    for (guint i = 0; i < window->waits->len; i++) {
        hc_sweep_keep(sweep, HC_NODES, hc_wait_at(window->waits, i)->node);
        hc_sweep_keep(sweep, HC_THREADS, hc_wait_at(window->waits, i)->thread);
    }
    for (guint i = 0; i < window->triggers->len; i++) {
        const struct hc_trigger *trigger = &g_array_index(window->triggers, struct hc_trigger, i);

        hc_sweep_keep(sweep, HC_OBJECTS, trigger->object);
        hc_sweep_keep(sweep, HC_PROCESSES, trigger->process);
    }
    for (guint i = 0; i < window->process_times->len; i++) {
        const struct hc_process_time *time =
            &g_array_index(window->process_times, struct hc_process_time, i);

        hc_sweep_keep(sweep, HC_PROCESSES, time->process);
        hc_sweep_keep_text(sweep, time->program);
    }
    for (guint i = 0; window->charges && i < window->charges->len; i++)
        hc_sweep_keep(sweep, HC_OBJECTS,
                      g_array_index(window->charges, struct hc_charge, i).object);
    for (size_t list = 0; list < G_N_ELEMENTS(entry_lists); list++)
        for (guint i = 0; i < ENTRY_LIST(window, list)->len; i++)
            hc_sweep_keep(sweep, entry_lists[list].kind, ENTRY_LIST(window, list)->pdata[i]);
}
