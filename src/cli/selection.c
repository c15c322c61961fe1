#include "cli/selection.h"

#include "model/profile/inlining.h"
#include "model/profile/tally.h"
#include "views/shared/names.h"
#include "views/shared/summary.h"

/* What a selection drops, by index. */
struct dropped {
    bool *nodes;
    bool *threads;
    bool *processes;
};

/* Drops the stacks that pass through any of `typed`, or those that do not. */
static bool drop_stacks(const struct hc_profile *profile, const char *const *typed, bool if_through,
                        bool *dropped, GError **error)
{
    if (!typed)
        return true;

    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    for (; *typed; typed++) {
        g_autoptr(GHashTable) matches = hc_names_match_functions(profile, *typed, error);
        if (!matches)
            return false;

        g_autoptr(GList) all = g_hash_table_get_keys(matches);
        for (const GList *name = all; name; name = name->next)
            g_hash_table_add(names, name->data);
    }

    g_autofree bool *is_inlined_at = hc_names_find_in_sites(profile, names);
    g_autofree bool *through = g_new0(bool, profile->catalog->nodes->len);
    for (guint i = 0; i < profile->catalog->nodes->len; i++) {
        const struct hc_node *node = profile->catalog->nodes->pdata[i];

        through[i] = (node->parent && through[node->parent->index]) ||
                     (node->site && is_inlined_at[node->site->index]) ||
                     g_hash_table_contains(names, node->object->name);
        dropped[i] |= through[i] == if_through;
    }
    return true;
}

/* A thread or a process. */
struct task {
    guint32 id;
    const char *name;
};

static struct task task_of_thread(const void *item)
{
    const struct hc_thread *thread = item;

    return (struct task){thread->tid, thread->name};
}

static struct task task_of_process(const void *item)
{
    const struct hc_process *process = item;

    return (struct task){process->pid, process->command};
}

static bool keep_tasks(const GPtrArray *all, struct task (*task_of)(const void *), const char *kind,
                       const char *typed, bool *dropped, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    g_autofree char *digits = g_strstrip(g_strdup(typed));
    guint64 id = 0;
    bool is_number = g_ascii_string_to_unsigned(digits, 10, 0, G_MAXUINT32, &id, NULL);
    bool is_id = false;

    for (guint i = 0; i < all->len; i++) {
        struct task task = task_of(all->pdata[i]);

        if (is_number && task.id == id) {
            dropped[i] = false;
            is_id = true;
        }
        g_hash_table_add(names, (char *)task.name);
    }
    if (is_id)
        return true;

    g_autoptr(GHashTable) matches = hc_names_match(names, kind, typed, error);
    for (guint i = 0; matches && i < all->len; i++)
        dropped[i] &= !g_hash_table_contains(matches, task_of(all->pdata[i]).name);
    return matches != NULL;
}

static bool drop_other_tasks(const GPtrArray *all, struct task (*task_of)(const void *),
                             const char *kind, const char *const *typed, bool *dropped,
                             GError **error)
{
    for (guint i = 0; typed && i < all->len; i++)
        dropped[i] = true;
    for (; typed && *typed; typed++)
        if (!keep_tasks(all, task_of, kind, *typed, dropped, error))
            return false;
    return true;
}

/* A sum of samples is timed by the end of the stretch that it covers. */
static bool is_in_time(const struct hc_selection *selection, guint64 time_ns)
{
    return (!selection->from_ns || time_ns > selection->from_ns) &&
           (!selection->to_ns || time_ns <= selection->to_ns);
}

static bool is_dropped(const struct dropped *dropped, const struct hc_node *node,
                       const struct hc_thread *thread)
{
    return dropped->nodes[node->index] || dropped->threads[thread->index] ||
           dropped->processes[thread->process->index];
}

static void keep_waits(const struct hc_selection *selection, const struct dropped *dropped,
                       struct hc_window *sum)
{
    guint kept = 0;

    for (guint i = 0; i < sum->waits->len; i++) {
        struct hc_wait wait = *hc_wait_at(sum->waits, i);

        if (!is_dropped(dropped, wait.node, wait.thread))
            *hc_wait_at(sum->waits, kept++) = wait;
    }
    g_array_set_size(sum->waits, kept);
    hc_clip_waits(sum, selection->from_ns, selection->to_ns ?: G_MAXUINT64);
}

static void keep_samples(const struct hc_selection *selection, const struct dropped *dropped,
                         struct hc_window *sum)
{
    guint kept = 0;

    sum->sampled = (struct hc_weight){0};
    for (guint i = 0; i < sum->samples->len; i++) {
        struct hc_sample sample = *hc_window_sample(sum, i);

        if (is_dropped(dropped, sample.node, sample.thread) ||
            !is_in_time(selection, sample.time_ns))
            continue;
        hc_weight_add(&sum->sampled, sample.weight);
        g_array_index(sum->samples, struct hc_sample, kept++) = sample;
    }
    g_array_set_size(sum->samples, kept);
}

/* A trigger stays if it fired in the range, for a function that still has samples. */
static void keep_triggers(const struct hc_selection *selection, const struct dropped *dropped,
                          struct hc_profile *profile)
{
    g_autofree struct hc_weight *below = hc_tally_below(profile);
    g_autofree bool *is_sampled = g_new0(bool, profile->catalog->objects->len);
    guint kept = 0;

    for (guint i = 0; i < profile->catalog->nodes->len; i++) {
        const struct hc_node *node = profile->catalog->nodes->pdata[i];

        is_sampled[hc_object_source(node->object)->index] |= below[i].count > 0;
    }
    for (guint i = 0; i < profile->sum.triggers->len; i++) {
        struct hc_trigger trigger = g_array_index(profile->sum.triggers, struct hc_trigger, i);

        if (is_sampled[trigger.object->index] && is_in_time(selection, trigger.time_ns) &&
            !(trigger.process && dropped->processes[trigger.process->index]))
            g_array_index(profile->sum.triggers, struct hc_trigger, kept++) = trigger;
    }
    g_array_set_size(profile->sum.triggers, kept);
}

/* The kernel's figures are for whole processes, so any other filter leaves only samples. */
static void keep_process_times(const struct hc_selection *selection, const struct dropped *dropped,
                               GArray *times)
{
    bool cuts_processes = selection->focus || selection->ignore || selection->thread ||
                          selection->from_ns || selection->to_ns;
    guint kept = 0;

    for (guint i = 0; !cuts_processes && i < times->len; i++) {
        struct hc_process_time time = g_array_index(times, struct hc_process_time, i);

        if (time.process && !dropped->processes[time.process->index])
            g_array_index(times, struct hc_process_time, kept++) = time;
    }
    g_array_set_size(times, kept);
}

static void describe_names(GString *flags, const char *flag, const char *const *names)
{
    for (; names && *names; names++)
        g_string_append_printf(flags, "--%s %s ", flag, *names);
}

/* The filters, as flags; empty if there are none. */
static char *describe(const struct hc_selection *selection)
{
    GString *flags = g_string_new(NULL);

    describe_names(flags, "focus", selection->focus);
    describe_names(flags, "ignore", selection->ignore);
    describe_names(flags, "thread", selection->thread);
    describe_names(flags, "process", selection->process);
    if (selection->from_ns)
        g_string_append_printf(flags, "--from %gs ", hc_seconds(selection->from_ns));
    if (selection->to_ns)
        g_string_append_printf(flags, "--to %gs ", hc_seconds(selection->to_ns));
    return g_string_free(flags, FALSE);
}

static void note_selection(struct hc_profile *profile, const char *flags,
                           const struct hc_summary *whole)
{
    double kept = hc_seconds(profile->sum.sampled.cpu_ns);
    g_autoptr(GString) detail = g_string_new(flags);

    g_string_append_printf(
        detail, "keeps %.2f s of the run's %.2f s of %s (%.1f%%); percentages are of the %.2f s",
        kept, whole->sampled_seconds + whole->unseen_seconds, hc_time_words[profile->sum.time],
        100 * hc_summary_fraction(whole, kept), kept);
    if (whole->unseen_seconds > 0)
        g_string_append_printf(detail, "; %.2f s of the run is unseen, and in no selection",
                               whole->unseen_seconds);
    hc_notes_add(&profile->sum.notes, HC_KEY_SELECTION, detail->str, 1);
}

static bool filter(const struct hc_selection *selection, const char *flags,
                   struct hc_profile *profile, GError **error)
{
    g_autofree bool *nodes = g_new0(bool, profile->catalog->nodes->len);
    g_autofree bool *threads = g_new0(bool, profile->catalog->threads->len);
    g_autofree bool *processes = g_new0(bool, profile->catalog->processes->len);
    struct dropped dropped = {nodes, threads, processes};
    struct hc_summary whole = hc_summary_of(profile);

    if (selection->lens.time == HC_TIME_WAIT)
        whole = (struct hc_summary){.sampled_seconds = hc_seconds(profile->sum.waited_ns)};
    if (!drop_stacks(profile, selection->focus, false, nodes, error) ||
        !drop_stacks(profile, selection->ignore, true, nodes, error) ||
        !drop_other_tasks(profile->catalog->threads, task_of_thread, "thread", selection->thread,
                          threads, error) ||
        !drop_other_tasks(profile->catalog->processes, task_of_process, "process",
                          selection->process, processes, error))
        return false;
    hc_weigh(&profile->sum, HC_TIME_CPU);
    keep_samples(selection, &dropped, &profile->sum);
    keep_waits(selection, &dropped, &profile->sum);
    hc_weigh(&profile->sum, selection->lens.time);
    keep_triggers(selection, &dropped, profile);
    keep_process_times(selection, &dropped, profile->sum.process_times);
    note_selection(profile, flags, &whole);
    profile->sum.has_kernel_times = false;
    g_clear_pointer(&profile->sum.charges, g_array_unref);
    return true;
}

bool hc_selection_apply(const struct hc_selection *selection, struct hc_profile *profile,
                        GError **error)
{
    g_autofree char *flags = describe(selection);
    struct hc_lens lens = selection->lens;

    /* The CPU's samples stay until they are filtered too, for the headline. */
    if (*flags && lens.time == HC_TIME_WAIT)
        lens.time = HC_TIME_WALL;
    hc_lens_apply(lens, profile);
    if (*flags && !filter(selection, flags, profile, error))
        return false;
    return !selection->inline_frames || hc_inlining_expand(profile, error);
}
