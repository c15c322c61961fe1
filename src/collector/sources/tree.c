#include "collector/sources/tree.h"

#include "collector/sources/timesheet.h"
#include "collector/system/clock.h"
#include "collector/system/descriptors.h"
#include "collector/system/procfs.h"

#include <glib.h>
#include <sys/epoll.h>
#include <unistd.h>

enum { DEATHS_AT_ONCE = 256, FOREIGN_LOOK_MS = 1000, LEAST_FOREIGN_CROWD = 64 };

struct hc_tree {
    struct hc_recorder *recorder;
    GHashTable *members;
    GHashTable *by_pid; /* the latest member with each key */
    int deaths;         /* an epoll set of the pidfds */
    hc_image_end_fn *on_image_end;
    void *context;
    uint64_t next_foreign_look_ns;
    unsigned foreign_crowd; /* so many foreign members bring that look forward */

    struct hc_member *first; /* kept after its death */
    struct hc_cpu_time own_before_start;
    struct hc_cpu_time children_before_start;
    bool is_attached; /* so the profile ends while members run */
    bool first_left_children;
    struct hc_cpu_time reaped;      /* the first's, with its children; 0 if nobody has told us */
    struct hc_cpu_time ended;       /* own time of the dead, the first apart */
    struct hc_cpu_time ended_pasts; /* what they had used before they were attached to */
    struct hc_cpu_time ended_survivors; /* own time of those among them who outlived the first */
};

static void unwatch(struct hc_tree *tree, struct hc_member *member)
{
    if (member->pidfd < 0)
        return;
    epoll_ctl(tree->deaths, EPOLL_CTL_DEL, member->pidfd, NULL);
    close(member->pidfd);
    member->pidfd = -1;
}

static struct hc_member *add_member(struct hc_tree *tree, uint64_t key)
{
    pid_t pid = (pid_t)key;
    bool foreign = hc_key_namespace(key) != 0;
    struct hc_member *member = g_new(struct hc_member, 1);
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = member};

    *member = (struct hc_member){
        .pid = pid,
        .key = key,
        .foreign = foreign,
        .pidfd = foreign ? -1 : hc_open_pidfd(pid),
        .timesheet.recorder = tree->recorder,
    };
    member->end_is_unknown = !foreign && member->pidfd < 0 && hc_process_is_dead(pid);
    if (member->pidfd >= 0 && epoll_ctl(tree->deaths, EPOLL_CTL_ADD, member->pidfd, &event) < 0)
        unwatch(tree, member);
    g_hash_table_add(tree->members, member);
    g_hash_table_insert(tree->by_pid, GSIZE_TO_POINTER(key), member);
    return member;
}

struct hc_tree *hc_tree_new(struct hc_recorder *recorder, pid_t first_pid,
                            hc_image_end_fn *on_image_end, void *context)
{
    struct hc_tree *tree = g_new0(struct hc_tree, 1);

    tree->recorder = recorder;
    tree->members = g_hash_table_new(NULL, NULL);
    tree->by_pid = g_hash_table_new(NULL, NULL);
    tree->deaths = epoll_create1(EPOLL_CLOEXEC);
    tree->on_image_end = on_image_end;
    tree->context = context;
    tree->first = add_member(tree, hc_process_key(0, first_pid));
    tree->next_foreign_look_ns = hc_monotonic_ns() + FOREIGN_LOOK_MS * HC_NS_A_MS;
    tree->foreign_crowd = LEAST_FOREIGN_CROWD;
    return tree;
}

static gboolean release(void *key, void *value G_GNUC_UNUSED, void *context)
{
    struct hc_tree *tree = context;
    struct hc_member *member = key;
    void *pid = GSIZE_TO_POINTER(member->key);

    hc_timesheet_clear(&member->timesheet);
    unwatch(tree, member);
    if (g_hash_table_lookup(tree->by_pid, pid) == member)
        g_hash_table_remove(tree->by_pid, pid);
    if (member != tree->first)
        g_free(member);
    return TRUE;
}

void hc_tree_free(struct hc_tree *tree)
{
    g_hash_table_foreach_remove(tree->members, release, tree);
    g_hash_table_unref(tree->members);
    g_hash_table_unref(tree->by_pid);
    if (tree->deaths >= 0)
        close(tree->deaths);
    g_free(tree->first);
    g_free(tree);
}

int hc_tree_descriptor(const struct hc_tree *tree)
{
    return tree->deaths;
}

/* Whether the record comes from `member` itself, and not from a later user of its pid. */
static bool continues(const struct hc_member *member, const struct hc_process_record *record)
{
    return member && !member->exited && (record->forked_from == 0 || member->image == 0) &&
           (!member->foreign || member->parent_pid == record->parent_pid);
}

struct hc_member *hc_tree_join(struct hc_tree *tree, const struct hc_process_record *record,
                               const struct hc_process *process, uint64_t time_ns)
{
    uint64_t key = hc_key_of_sender(record);
    struct hc_member *member = g_hash_table_lookup(tree->by_pid, GSIZE_TO_POINTER(key));

    if (!continues(member, record)) {
        /* Two namespaces that could not tell their inodes can use one pid at once. */
        if (member && hc_key_namespace(key) != HC_SOME_NAMESPACE)
            member->dead = true;
        member = add_member(tree, key);
    }
    if (member->image)
        tree->on_image_end(member->image, tree->context);
    else if (member == tree->first)
        tree->children_before_start =
            (struct hc_cpu_time){record->usage.children_user_ns, record->usage.children_system_ns};
    member->image = record->head.process;
    member->parent_pid = record->parent_pid;
    hc_member_count(member, &record->usage);
    if (record->earlier_life_ns) {
        member->own_before = member->own;
        member->children_before = member->children;
        tree->is_attached = true;
    }
    hc_timesheet_open(&member->timesheet, process,
                      hc_member_reading(member, &record->usage, time_ns), record->forked_from != 0);
    return member;
}

void hc_tree_assume_first(struct hc_tree *tree, const struct hc_process *process)
{
    hc_timesheet_open(&tree->first->timesheet, process, (struct hc_cpu_reading){0}, false);
    tree->first->timesheet.is_presumed = true;
    if (tree->first->dead)
        hc_member_close_timesheet(tree->first);
}

void hc_tree_leave_out_past(struct hc_tree *tree, const struct hc_cpu_usage *usage)
{
    tree->own_before_start = (struct hc_cpu_time){usage->user_ns, usage->system_ns};
    tree->first->timesheet.told.cpu = tree->own_before_start;
}

void hc_tree_exit(struct hc_tree *tree, struct hc_member *member,
                  const struct hc_exit_record *record, uint64_t time_ns)
{
    hc_member_exit(member, record, time_ns);
    if (member == tree->first)
        tree->first_left_children = record->has_children;
}

bool hc_tree_is_first(const struct hc_tree *tree, const struct hc_member *member)
{
    return member == tree->first;
}

uint32_t hc_tree_image_of(const struct hc_tree *tree, pid_t pid)
{
    const struct hc_member *member =
        g_hash_table_lookup(tree->by_pid, GSIZE_TO_POINTER(hc_process_key(0, pid)));

    return member ? member->image : 0;
}

static void notice_death(struct hc_member *member)
{
    member->died_at_ns = member->died_at_ns ?: hc_monotonic_ns();
    hc_member_poll_usage(member);
    member->dead = true;
}

/*
 * One that is killed sends nothing, and only a search of all /proc shows that it has gone. Lest the
 * dead pile up, the next search comes early once there is a new member for each process it reads.
 */
static void notice_foreign_deaths(struct hc_tree *tree)
{
    unsigned searched, left = 0;
    g_autoptr(GHashTable) alive = hc_list_foreign_processes(&searched);
    GHashTableIter members;

    g_hash_table_iter_init(&members, tree->members);
    for (void *key; g_hash_table_iter_next(&members, &key, NULL);) {
        struct hc_member *member = key;

        if (member->foreign && hc_foreign_process_is_dead(alive, member->key))
            notice_death(member);
        left += member->foreign && !member->dead;
    }
    tree->next_foreign_look_ns = hc_monotonic_ns() + FOREIGN_LOOK_MS * HC_NS_A_MS;
    tree->foreign_crowd = left + MAX(searched, LEAST_FOREIGN_CROWD);
}

void hc_tree_notice_deaths(struct hc_tree *tree)
{
    struct epoll_event events[DEATHS_AT_ONCE];
    int deaths = epoll_wait(tree->deaths, events, DEATHS_AT_ONCE, 0);
    unsigned foreign = 0;
    GHashTableIter members;

    for (int i = 0; i < deaths; i++)
        notice_death(events[i].data.ptr);
    g_hash_table_iter_init(&members, tree->members);
    for (void *key; g_hash_table_iter_next(&members, &key, NULL);) {
        struct hc_member *member = key;

        if (member->pidfd < 0 &&
            (member->foreign ? member->exited : hc_process_is_dead(member->pid)))
            notice_death(member);
        foreign += member->foreign && !member->dead;
    }
    if (foreign == 0)
        tree->next_foreign_look_ns = hc_monotonic_ns() + FOREIGN_LOOK_MS * HC_NS_A_MS;
    else if (foreign >= tree->foreign_crowd || hc_monotonic_ns() >= tree->next_foreign_look_ns)
        notice_foreign_deaths(tree);
}

static bool first_has_ended(const struct hc_tree *tree)
{
    return tree->first->exited || tree->first->dead;
}

static gboolean remove_if_dead(void *key, void *value, void *context)
{
    struct hc_tree *tree = context;
    struct hc_member *member = key;

    if (!member->dead)
        return FALSE;
    hc_member_close_timesheet(member);
    if (member != tree->first) {
        tree->ended = hc_cpu_time_plus(tree->ended, hc_member_own_time(member));
        /* Its parent is told of its whole life. */
        tree->ended_pasts = hc_cpu_time_plus(
            tree->ended_pasts, hc_cpu_time_plus(member->own_before, member->children_before));
    }
    if (member->survived)
        tree->ended_survivors = hc_cpu_time_plus(tree->ended_survivors, hc_member_own_time(member));
    if (member->image)
        tree->on_image_end(member->image, tree->context);
    return release(member, value, tree);
}

static void mark_survivor(void *key, void *value G_GNUC_UNUSED, void *context)
{
    const struct hc_tree *tree = context;
    struct hc_member *member = key;

    member->survived |= member != tree->first && !member->dead && !member->exited;
}

void hc_tree_drop_dead(struct hc_tree *tree)
{
    if (first_has_ended(tree))
        g_hash_table_foreach(tree->members, mark_survivor, tree);
    g_hash_table_foreach_remove(tree->members, remove_if_dead, tree);
}

void hc_tree_poll_usage(struct hc_tree *tree)
{
    GHashTableIter members;

    g_hash_table_iter_init(&members, tree->members);
    for (void *member; g_hash_table_iter_next(&members, &member, NULL);)
        hc_member_poll_usage(member);
}

void hc_tree_tell_times(struct hc_tree *tree, bool even_idle)
{
    uint64_t time_ns = hc_window_end_ns(&tree->recorder->window);
    GHashTableIter members;

    g_hash_table_iter_init(&members, tree->members);
    for (void *key; g_hash_table_iter_next(&members, &key, NULL);) {
        struct hc_member *member = key;

        hc_timesheet_tell(&member->timesheet,
                          (struct hc_cpu_reading){time_ns, hc_member_own_time(member)}, even_idle);
    }
}

void hc_tree_keep(const struct hc_tree *tree, struct hc_sweep *sweep)
{
    GHashTableIter members;

    g_hash_table_iter_init(&members, tree->members);
    for (void *member; g_hash_table_iter_next(&members, &member, NULL);)
        hc_sweep_keep(sweep, HC_PROCESSES, ((const struct hc_member *)member)->timesheet.process);
}

static uint64_t timeval_ns(struct timeval time)
{
    return ((uint64_t)time.tv_sec * G_USEC_PER_SEC + time.tv_usec) * 1000;
}

void hc_tree_reap_first(struct hc_tree *tree, const struct rusage *usage)
{
    tree->reaped = (struct hc_cpu_time){timeval_ns(usage->ru_utime), timeval_ns(usage->ru_stime)};
}

/*
 * Two counts, each of which can only fall short. Members' own times miss processes that were never
 * profiled; the time that the first process has waited for misses orphans.
 */
struct hc_cpu_time hc_tree_cpu_time(const struct hc_tree *tree)
{
    struct hc_cpu_time first =
        hc_cpu_time_minus(hc_member_own_time(tree->first), tree->own_before_start);
    struct hc_cpu_time by_member = hc_cpu_time_plus(first, tree->ended);
    struct hc_cpu_time waited_for =
        hc_cpu_time_minus(tree->first->children, tree->children_before_start);
    struct hc_cpu_time by_parent =
        hc_cpu_time_ns(tree->reaped) ? tree->reaped : hc_cpu_time_plus(first, waited_for);
    struct hc_cpu_time pasts = tree->ended_pasts;
    GHashTableIter members;

    by_parent = hc_cpu_time_plus(by_parent, tree->ended_survivors);
    g_hash_table_iter_init(&members, tree->members);
    for (void *key; g_hash_table_iter_next(&members, &key, NULL);) {
        const struct hc_member *member = key;

        if (member != tree->first)
            by_member = hc_cpu_time_plus(by_member, hc_member_own_time(member));
        if (tree->is_attached && member != tree->first && !member->exited && !member->dead)
            by_parent = hc_cpu_time_plus(
                by_parent,
                hc_cpu_time_plus(hc_member_own_time(member),
                                 hc_cpu_time_minus(member->children, member->children_before)));
        else if (member->survived)
            by_parent = hc_cpu_time_plus(by_parent, hc_member_own_time(member));
        else if (member != tree->first)
            pasts = hc_cpu_time_plus(pasts,
                                     hc_cpu_time_plus(member->own_before, member->children_before));
    }
    return hc_cpu_time_larger(by_member, hc_cpu_time_minus(by_parent, pasts));
}

struct hc_tree_state hc_tree_state(const struct hc_tree *tree)
{
    struct hc_tree_state state = {
        .first_exited = tree->first->exited,
        .first_died = tree->first->dead,
        .first_left_children = tree->first_left_children,
    };
    GHashTableIter members;

    g_hash_table_iter_init(&members, tree->members);
    for (void *key; g_hash_table_iter_next(&members, &key, NULL);) {
        const struct hc_member *member = key;
        bool running = !member->foreign && !member->exited && !member->dead;

        state.running += running;
        state.polled += !member->foreign && member->pidfd < 0;
    }
    return state;
}
