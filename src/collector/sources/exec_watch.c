/*
 * The library lists each exec that passes through it (channel/execs.h), which finds nearly all
 * within milliseconds. The rest, such as those of system() or of Go, are found by a slow search of
 * the pids that are new.
 */
#include "collector/sources/exec_watch.h"

#include "collector/sources/obstacles.h"
#include "collector/sources/perf_clocks.h"
#include "collector/system/clock.h"
#include "collector/system/procfs.h"
#include "collector/system/tasks.h"

#include <errno.h>
#include <signal.h>
#include <sys/eventfd.h>

enum {
    LOOK_MS = 2,          /* a library as a rule has loaded by then */
    LONGEST_EXEC_MS = 20, /* a slower one is left to the search */
    SEARCH_MS = 100,
    CALM_MS = 2000,       /* after so long with no new process or program, */
    CALM_SEARCH_MS = 400, /* searches are this far apart */
    MOST_PIDS_SEARCHED = 4096,
    MOST_FAILURES_NAMED = 8,
};

struct listed_exec {
    pid_t pid;
    uint64_t since_ns;
    uint64_t next_look_ns;
};

struct known_process {
    uint64_t program; /* its stamp, when it was last examined */
    bool is_settled;  /* that program is being followed, or never can be */
    unsigned unpreloaded_children;
};

struct hc_exec_watch {
    const struct hc_channel_handle *channel;
    struct hc_symbols *symbols;
    const double *settings;
    GThread *thread;
    _Atomic uint32_t is_stopping; /* a futex */
    struct hc_perf_source *_Atomic source;
    int has_source; /* an eventfd */

    /* The thread's own. */
    struct listed_exec listed[HC_EXEC_PLACES];
    GHashTable *processes; /* by pid: the live ones that are known to be of the run */
    pid_t newest_pid;
    int channel_users;
    uint64_t changed_ns; /* when an exec or a new process was last met */
    bool has_doubt;      /* some process was amid an exec, or its end */
    GHashTable *named_failures;

    GMutex lock; /* guards the rest */
    struct hc_notes failures;
};

static struct known_process *find_process(const struct hc_exec_watch *watch, pid_t pid)
{
    return g_hash_table_lookup(watch->processes, GINT_TO_POINTER(pid));
}

static struct known_process *adopt(struct hc_exec_watch *watch, pid_t pid)
{
    if (!find_process(watch, pid))
        g_hash_table_insert(watch->processes, GINT_TO_POINTER(pid),
                            g_new0(struct known_process, 1));
    return find_process(watch, pid);
}

/* A panel outlasts its process, whose pid may since have gone to a stranger. */
static bool is_of_run(const struct hc_exec_watch *watch, pid_t pid)
{
    return pid > 0 &&
           (find_process(watch, pid) ||
            (hc_panel_find(&watch->channel->shared->control, pid) && hc_has_library(pid)));
}

static void note_failure(struct hc_exec_watch *watch, const char *obstacle, int error)
{
    g_autofree char *refusal = error ? hc_perf_refusal_text(error) : NULL;
    g_autofree char *text = g_strjoin(", and ", obstacle, refusal, NULL);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&watch->lock);

    if (g_hash_table_size(watch->named_failures) < MOST_FAILURES_NAMED)
        g_hash_table_add(watch->named_failures, g_strdup(text));
    hc_notes_add(&watch->failures, HC_KEY_NOT_PRELOADED,
                 g_hash_table_contains(watch->named_failures, text) ? text : "others too", 1);
}

static int follow(struct hc_exec_watch *watch, pid_t pid)
{
    if (!watch->source)
        watch->source = hc_perf_source_new(watch->channel->shared, watch->symbols, watch->settings);
    if (!watch->source)
        return errno;
    eventfd_write(watch->has_source, 1);
    return hc_perf_source_follow(watch->source, pid, HC_FOLLOW_UNLESS_PRELOADED);
}

/* A parent that makes a habit of it is followed too, so that its children are from their start. */
static void follow_parent_if_due(struct hc_exec_watch *watch, pid_t parent)
{
    enum { HABIT = 2 };

    if (is_of_run(watch, parent) && ++adopt(watch, parent)->unpreloaded_children == HABIT)
        follow(watch, parent);
}

/* Returns whether its present program is settled. */
static bool examine(struct hc_exec_watch *watch, pid_t pid)
{
    struct known_process *process = adopt(watch, pid);
    uint64_t program = hc_program_stamp(pid);

    watch->changed_ns = hc_monotonic_ns();
    if (!program) {
        watch->has_doubt = true;
        return false;
    }
    if (process->is_settled && (process->program == program || !process->program)) {
        process->program = program;
        return true;
    }

    struct hc_obstacle obstacle = hc_obstacle_of_process(pid, watch->channel->address);
    g_autofree char *text = obstacle.text;
    process->program = program;
    process->is_settled = text != NULL;
    if (!text)
        return false;

    int error = obstacle.bars_perf ? 0 : follow(watch, pid);
    if (obstacle.bars_perf || (error && error != ESRCH))
        note_failure(watch, text, error);
    else
        follow_parent_if_due(watch, hc_parent_of(pid));
    return true;
}

/* One that listed itself, and is listed still at its end, came and went without the library. */
static void note_end(struct hc_exec_watch *watch, pid_t pid)
{
    const struct hc_execs *execs = &watch->channel->shared->execs;
    pid_t parent = execs->parents[pid % HC_EXEC_PLACES];

    if (execs->pids[pid % HC_EXEC_PLACES] == pid)
        follow_parent_if_due(watch, parent);
}

/* Looks less often as time passes. Returns whether the exec is to stay listed. */
static bool look_at_exec(struct hc_exec_watch *watch, struct listed_exec *exec, uint64_t now_ns)
{
    uint64_t age_ns = now_ns - exec->since_ns;

    if (now_ns < exec->next_look_ns)
        return true;
    exec->next_look_ns = now_ns + age_ns / 2;
    if (kill(exec->pid, 0) < 0) {
        if (errno == ESRCH)
            note_end(watch, exec->pid);
        return false;
    }
    return !examine(watch, exec->pid) && age_ns < LONGEST_EXEC_MS * HC_NS_A_MS;
}

/* Returns whether any is still listed. */
static bool look_at_execs(struct hc_exec_watch *watch)
{
    struct hc_execs *execs = &watch->channel->shared->execs;
    uint64_t now_ns = hc_monotonic_ns();
    bool has_any = false;

    for (int i = 0; i < HC_EXEC_PLACES; i++) {
        struct listed_exec *exec = &watch->listed[i];
        pid_t pid = execs->pids[i];

        if (pid != exec->pid)
            *exec = (struct listed_exec){pid, now_ns, now_ns + LOOK_MS * HC_NS_A_MS};
        if (pid > 0 && look_at_exec(watch, exec, now_ns))
            has_any = true;
        else if (pid != 0)
            hc_execs_remove(execs, pid);
    }
    return has_any;
}

static gboolean has_gone(void *pid, void *process G_GNUC_UNUSED, void *unused G_GNUC_UNUSED)
{
    return kill(GPOINTER_TO_INT(pid), 0) < 0 && errno == ESRCH;
}

/* Parents come before their children, as pids rise until they wrap. */
static void adopt_new_processes(struct hc_exec_watch *watch, pid_t newest)
{
    pid_t first = newest < watch->newest_pid ? 1 : watch->newest_pid + 1;

    for (pid_t pid = MAX(first, newest - MOST_PIDS_SEARCHED); pid <= newest; pid++)
        if (tgkill(pid, pid, 0) == 0 && is_of_run(watch, hc_parent_of(pid)))
            adopt(watch, pid);
    watch->newest_pid = newest;
}

/* An exec takes a user from the channel, so nothing can have changed while both counts stand. */
static void search(struct hc_exec_watch *watch)
{
    pid_t newest = hc_newest_pid();
    int users = hc_channel_users(watch->channel);

    if (newest == watch->newest_pid && users == watch->channel_users && !watch->has_doubt)
        return;
    watch->has_doubt = false;
    watch->channel_users = users;
    g_hash_table_foreach_remove(watch->processes, has_gone, NULL);
    adopt_new_processes(watch, newest);

    g_autoptr(GList) pids = g_hash_table_get_keys(watch->processes);
    for (const GList *each = pids; each; each = each->next) {
        pid_t pid = GPOINTER_TO_INT(each->data);
        uint64_t examined = find_process(watch, pid)->program;

        if (!examined || examined != hc_program_stamp(pid))
            examine(watch, pid);
    }
}

static int search_gap_ms(const struct hc_exec_watch *watch)
{
    return hc_monotonic_ns() - watch->changed_ns > CALM_MS * HC_NS_A_MS ? CALM_SEARCH_MS
                                                                        : SEARCH_MS;
}

static void *keep_watching(void *context)
{
    struct hc_exec_watch *watch = context;
    struct hc_execs *execs = &watch->channel->shared->execs;
    uint64_t searched_ns = 0;
    bool was_woken = true;

    if (!examine(watch, watch->channel->shared->first_pid) && watch->has_doubt)
        hc_execs_add(execs, watch->channel->shared->first_pid, 0);
    for (;;) {
        /* Set before the looks, so that an exec or a stop that comes after them cuts the sleep. */
        execs->watcher_sleeps = 1;
        if (watch->is_stopping)
            return NULL;
        if (hc_monotonic_ns() >= searched_ns + (uint64_t)search_gap_ms(watch) * HC_NS_A_MS) {
            search(watch);
            searched_ns = hc_monotonic_ns();
        }
        /* Amid many execs, none of them pays for a wake-up. */
        if (look_at_execs(watch) || was_woken) {
            execs->watcher_sleeps = 0;
            watch->changed_ns = hc_monotonic_ns();
            hc_futex_wait(&watch->is_stopping, false, LOOK_MS);
            was_woken = false;
        } else {
            hc_futex_wait(&execs->watcher_sleeps, 1, search_gap_ms(watch));
            was_woken = !execs->watcher_sleeps;
        }
    }
}

struct hc_exec_watch *hc_exec_watch_start(const struct hc_channel_handle *channel,
                                          struct hc_symbols *symbols,
                                          const double settings[HC_NUMERIC_SETTINGS],
                                          bool first_is_barred)
{
    struct hc_exec_watch *watch = g_new0(struct hc_exec_watch, 1);
    pid_t first = channel->shared->first_pid;

    watch->channel = channel;
    watch->symbols = symbols;
    watch->settings = settings;
    watch->processes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    watch->has_source = eventfd(0, EFD_CLOEXEC);
    watch->newest_pid = first;
    watch->named_failures = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    watch->failures = hc_notes_new();
    g_mutex_init(&watch->lock);
    adopt(watch, first)->is_settled = first_is_barred;
    watch->thread = g_thread_try_new("exec-watch", keep_watching, watch, NULL);
    return watch;
}

void hc_exec_watch_stop(struct hc_exec_watch *watch)
{
    watch->is_stopping = true;
    hc_futex_wake_all(&watch->is_stopping);
    hc_execs_wake_watcher(&watch->channel->shared->execs);
    if (watch->thread)
        g_thread_join(watch->thread);
    if (watch->source)
        hc_perf_source_free(watch->source);
    close(watch->has_source);
    g_hash_table_unref(watch->processes);
    g_hash_table_unref(watch->named_failures);
    hc_notes_clear(&watch->failures);
    g_mutex_clear(&watch->lock);
    g_free(watch);
}

struct hc_perf_source *hc_exec_watch_source(const struct hc_exec_watch *watch)
{
    return watch->source;
}

int hc_exec_watch_descriptor(const struct hc_exec_watch *watch)
{
    return watch ? watch->has_source : -1;
}

void hc_exec_watch_tell_failures(struct hc_exec_watch *watch, struct hc_notes *notes)
{
    if (!watch)
        return;

    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&watch->lock);
    hc_notes_move(notes, &watch->failures);
}
