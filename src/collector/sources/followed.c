#include "collector/sources/followed.h"

#include "collector/sources/obstacles.h"
#include "collector/system/clock.h"
#include "collector/system/procfs.h"
#include "collector/system/tasks.h"
#include "stacks/arch/arch.h"

enum { LIBRARY_LOADS_WITHIN_MS = 50 };

/* The kernel's records, as perf_event_open(2) lays them out for our attributes. */
struct task_record {
    struct perf_event_header header;
    int32_t pid, parent_pid, tid, parent_tid;
};

struct name_record {
    struct perf_event_header header;
    int32_t pid, tid;
    char name[];
};

struct mapping_record {
    struct perf_event_header header;
    int32_t pid, tid;
    uint64_t start, size, offset;
    uint32_t major, minor;
    uint64_t inode, generation;
    uint32_t protection, flags;
    char path[];
};

struct loss_record {
    struct perf_event_header header;
    uint64_t event, count;
};

struct sample_record {
    struct perf_event_header header;
    struct hc_perf_origin origin;
    uint64_t chain_length;
    uint64_t chain[]; /* a marker, the running instruction and its callers; then a sampled_state */
};

struct sampled_state {
    uint64_t abi;
    uint64_t
        words[]; /* the registers; the room for the stack, the stack, and how much was copied */
};

struct thread {
    struct hc_thread_identity identity;
    struct hc_other_python_thread python;
    bool was_sampled;
    uint64_t events[]; /* for each ring, the one that is heeded; 0 until one has spoken */
};

struct process {
    struct hc_outside_image image;
    GHashTable *threads; /* by tid */
    uint32_t threads_numbered;
    bool is_preloaded;   /* so it speaks for itself */
    bool may_lack_news;  /* records have been lost since its maps were read */
    bool has_had_losses; /* the same, ever; so its threads are in doubt */
    bool seemed_dead;
};

static void free_process(void *data)
{
    struct process *process = data;

    hc_outside_image_clear(&process->image);
    g_hash_table_unref(process->threads);
    g_free(process);
}

void hc_followed_init(struct hc_followed *followed)
{
    followed->processes = g_hash_table_new_full(NULL, NULL, NULL, free_process);
    followed->run.notes = hc_notes_new();
    followed->losses = hc_notes_new();
}

void hc_followed_clear(struct hc_followed *followed)
{
    g_hash_table_unref(followed->processes);
    hc_record_queue_empty(&followed->run.queue, NULL, NULL);
    hc_notes_clear(&followed->run.notes);
    hc_notes_clear(&followed->losses);
}

void hc_followed_update_window(struct hc_followed *followed, struct hc_window *window)
{
    hc_notes_move(&window->notes, &followed->run.notes);
    hc_notes_move(&window->losses, &followed->losses);
}

static struct process *process_of(const struct hc_followed *followed, pid_t pid)
{
    return g_hash_table_lookup(followed->processes, GINT_TO_POINTER(pid));
}

static struct thread *thread_of(const struct process *process, pid_t tid)
{
    return process ? g_hash_table_lookup(process->threads, GINT_TO_POINTER(tid)) : NULL;
}

/* The caller gives it an image. */
static struct process *add_process(struct hc_followed *followed, pid_t pid)
{
    struct process *process = g_new0(struct process, 1);

    process->threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_hash_table_insert(followed->processes, GINT_TO_POINTER(pid), process);
    return process;
}

static struct thread *add_thread(const struct hc_followed *followed, struct process *process,
                                 pid_t tid, const char *name)
{
    struct thread *thread = g_malloc0(sizeof *thread + followed->rings * sizeof *thread->events);

    thread->identity = (struct hc_thread_identity){.number = ++process->threads_numbered, tid};
    g_strlcpy(thread->identity.name, name, sizeof thread->identity.name);
    g_hash_table_insert(process->threads, GINT_TO_POINTER(tid), thread);
    return thread;
}

static void announce(struct process *process)
{
    if (!process->is_preloaded)
        hc_outside_image_announce(&process->image);
}

void hc_followed_add(struct hc_followed *followed, pid_t pid, pid_t tid, bool began_earlier)
{
    struct process *process = process_of(followed, pid);
    char name[HC_THREAD_NAME_BYTES] = "";

    if (!process) {
        process = add_process(followed, pid);
        hc_outside_image_init_found(&process->image, &followed->run, pid, hc_monotonic_ns());
        process->image.began_earlier = began_earlier;
        process->is_preloaded =
            followed->yields_to_library && hc_has_library(pid) && !hc_process_stands_alone(pid);
        announce(process); /* its waits are watched only from then */
    }
    if (thread_of(process, tid))
        return;
    hc_read_thread_name(pid, tid, name);
    add_thread(followed, process, tid, name);
}

bool hc_followed_has(const struct hc_followed *followed, pid_t pid, pid_t tid)
{
    return thread_of(process_of(followed, pid), tid) != NULL;
}

static void take_fork(struct hc_followed *followed, struct process *parent,
                      const struct thread *creator, const struct task_record *record,
                      uint64_t time_ns)
{
    struct process *process = process_of(followed, record->pid);

    if (!process || (process->has_had_losses && record->tid == record->pid)) {
        announce(parent);
        process = add_process(followed, record->pid);
        hc_outside_image_init_forked(&process->image, &parent->image, record->pid, time_ns);
        process->is_preloaded = parent->is_preloaded;
        process->may_lack_news = parent->may_lack_news;
        announce(process);
    }
    if (!thread_of(process, record->tid))
        add_thread(followed, process, record->tid, creator->identity.name);
}

static void take_exit(struct hc_followed *followed, struct process *process,
                      const struct thread *thread, uint64_t time_ns)
{
    if (!thread->was_sampled && !process->is_preloaded)
        hc_notes_add(&followed->run.notes, HC_KEY_SHORT_THREADS, NULL, 1);
    if (thread->was_sampled && !process->is_preloaded)
        hc_outside_image_end_thread(&process->image, &thread->identity, time_ns);
    g_hash_table_remove(process->threads, GINT_TO_POINTER(thread->identity.tid));
    if (g_hash_table_size(process->threads) > 0 || process->has_had_losses)
        return;
    if (!process->is_preloaded)
        hc_outside_image_exit(&process->image, time_ns);
    g_hash_table_remove(followed->processes, GINT_TO_POINTER(process->image.pid));
}

static gboolean is_other(void *tid G_GNUC_UNUSED, void *thread, void *kept)
{
    return thread != kept;
}

static void take_name(struct process *process, struct thread *thread,
                      const struct name_record *record, uint64_t time_ns)
{
    struct thread *named = thread_of(process, record->tid);

    if (named)
        g_strlcpy(named->identity.name, record->name, sizeof named->identity.name);
    if (!(record->header.misc & PERF_RECORD_MISC_COMM_EXEC))
        return;
    g_hash_table_foreach_remove(process->threads, is_other, thread);
    hc_outside_image_exec(&process->image, record->name, time_ns);
    process->is_preloaded = thread->was_sampled = false;
    thread->python = (struct hc_other_python_thread){0};
}

static void take_mapping(const struct hc_followed *followed, struct process *process,
                         const struct mapping_record *record)
{
    struct hc_maps_line code = {
        .start = record->start,
        .end = record->start + record->size,
        .offset = record->offset,
        .inode = record->inode,
        .path = g_str_equal(record->path, "//anon") ? "" : record->path,
    };

    hc_other_memory_add_code(process->image.memory, &code);
    process->is_preloaded |= followed->yields_to_library && strstr(code.path, HC_LIBRARY_IN_MAPS) &&
                             !hc_process_stands_alone(process->image.pid);
    if (!process->is_preloaded)
        hc_outside_image_seek_command(&process->image);
}

/* Returns false if there are none, or they are a 32-bit program's. */
static bool unpack(const struct sample_record *record, ucontext_t *registers,
                   struct hc_stack_copy *copy)
{
    const struct sampled_state *state = (const void *)(record->chain + record->chain_length);
    size_t before_callers = MIN(record->chain_length, 2);
    const uint64_t *room = state->words + __builtin_popcountll(HC_PERF_REGISTERS);

    if (state->abi != PERF_SAMPLE_REGS_ABI_64)
        return false;
    hc_context_from_perf(registers, state->words);
    *copy = (struct hc_stack_copy){
        hc_context_register(registers, HC_STACK_POINTER),
        room + 1,
        *room ? room[1 + *room / sizeof *room] : 0,
        {record->chain + before_callers, record->chain_length - before_callers}};
    return true;
}

static void take_sample(struct hc_followed *followed, struct process *process,
                        struct thread *thread, const struct sample_record *record, uint64_t time_ns)
{
    struct hc_control *control = &followed->run.channel->control;
    struct hc_sample_record sample = {.head.time_ns = time_ns,
                                      .thread = thread->identity,
                                      .cpu_ns = followed->period_ns,
                                      .count = 1};
    struct hc_stack_copy copy = {0};
    ucontext_t registers;

    if (control->tree_orders[HC_PAUSED].value != 0) {
        control->discarded_ns += followed->period_ns;
        return;
    }
    if (hc_record_queue_is_full(&followed->run.queue)) {
        hc_notes_add(&followed->losses, "collector behind", NULL, 1);
        return;
    }
    if (process->may_lack_news)
        hc_other_memory_read_maps(process->image.memory);
    process->may_lack_news = false;
    thread->was_sampled = true;

    /* In the midst of an exec, the registers are still those of the old program. */
    bool can_walk = unpack(record, &registers, &copy) &&
                    hc_other_memory_has_code(process->image.memory,
                                             hc_context_register(&registers, HC_PROGRAM_COUNTER));
    hc_outside_image_add_sample(&process->image, sample, can_walk ? &registers : NULL, copy,
                                &thread->python);
}

static void doubt(void *pid G_GNUC_UNUSED, void *value, void *unused G_GNUC_UNUSED)
{
    struct process *process = value;

    process->may_lack_news = process->has_had_losses = true;
}

void hc_followed_count_losses(struct hc_followed *followed, uint64_t lost_in_all)
{
    if (lost_in_all <= followed->lost_and_counted)
        return;
    hc_notes_add(&followed->losses, "perf buffer full", NULL,
                 lost_in_all - followed->lost_and_counted);
    followed->lost_and_counted = lost_in_all;
    g_hash_table_foreach(followed->processes, doubt, NULL);
}

/* A thread that began while we attached may have both an event of its own and an inherited one. */
static bool is_heeded(struct thread *thread, int ring, uint64_t event)
{
    if (!thread->events[ring])
        thread->events[ring] = event;
    return thread->events[ring] == event;
}

void hc_followed_take(const struct perf_event_header *record, struct hc_perf_origin origin,
                      int ring, void *context)
{
    struct hc_followed *followed = context;
    const void *body = record;
    uint64_t time_ns = MIN(origin.time_ns, hc_monotonic_ns());

    if (record->type == PERF_RECORD_LOST) {
        followed->lost_by_rings += ((const struct loss_record *)body)->count;
        hc_followed_count_losses(followed, followed->lost_by_rings);
        g_hash_table_foreach(followed->processes, doubt, NULL); /* even if it was counted before */
        return;
    }
    if (record->type == PERF_RECORD_EXIT) { /* one that has been reaped has no ids in `origin` */
        origin.pid = ((const struct task_record *)body)->pid;
        origin.tid = ((const struct task_record *)body)->tid;
    } else if (origin.pid > 0 && origin.tid > 0) {
        hc_followed_add(followed, origin.pid, origin.tid, false); /* if its start was lost */
    }

    struct process *process = process_of(followed, origin.pid);
    struct thread *thread = thread_of(process, origin.tid);
    if (!thread || !is_heeded(thread, ring, origin.event))
        return;
    if (record->type == PERF_RECORD_SAMPLE && !process->is_preloaded)
        take_sample(followed, process, thread, body, time_ns);
    else if (record->type == PERF_RECORD_MMAP2)
        take_mapping(followed, process, body);
    else if (record->type == PERF_RECORD_COMM)
        take_name(process, thread, body, time_ns);
    else if (record->type == PERF_RECORD_FORK)
        take_fork(followed, process, thread, body, time_ns);
    else if (record->type == PERF_RECORD_EXIT)
        take_exit(followed, process, thread, time_ns);
}

static void announce_if_due(void *pid G_GNUC_UNUSED, void *value, void *now)
{
    struct process *process = value;

    if (*(const uint64_t *)now - process->image.start_ns > LIBRARY_LOADS_WITHIN_MS * HC_NS_A_MS)
        announce(process);
}

void hc_followed_announce(struct hc_followed *followed)
{
    uint64_t now_ns = hc_monotonic_ns();

    g_hash_table_foreach(followed->processes, announce_if_due, &now_ns);
}

static gboolean review(void *pid, void *value, void *unused G_GNUC_UNUSED)
{
    struct process *process = value;

    /* Not at the first sight, as its last records may yet be in a ring. */
    if (process->seemed_dead)
        return TRUE;
    process->seemed_dead = process->has_had_losses && hc_process_is_dead(GPOINTER_TO_INT(pid));
    return FALSE;
}

void hc_followed_review(struct hc_followed *followed)
{
    g_hash_table_foreach_remove(followed->processes, review, NULL);
}
