#include "collector/sources/outside_image.h"

#include "collector/naming/python_codes.h"
#include "collector/system/procfs.h"
#include "collector/system/tasks.h"
#include "collector/unwind/other_module.h"

static const char READS_DENIED[] = "the kernel denies reads of the process's memory; they need "
                                   "kernel.yama.ptrace_scope at 0, CAP_SYS_PTRACE or root";

static void queue_python_code(struct hc_python_code_record *record, size_t size, void *context)
{
    const struct hc_outside_image *image = context;

    record->head.process = image->number;
    record->head.time_ns = image->start_ns;
    hc_record_queue_add(&image->run->queue, &record->head, size, NULL, 0, NULL);
}

static void take_memory(struct hc_outside_image *image, struct hc_other_memory *memory)
{
    image->memory = memory;
    image->python = hc_other_python_new(memory, queue_python_code, image);
    image->has_noted_python = false;
}

static void free_memory(struct hc_outside_image *image)
{
    hc_other_python_free(image->python);
    hc_other_memory_free(image->memory);
}

static void init(struct hc_outside_image *image, struct hc_outside_run *run, pid_t pid,
                 uint64_t time_ns)
{
    *image = (struct hc_outside_image){
        .run = run,
        .pid = pid,
        .inner_pid = hc_inner_pid_of(pid),
        .start_ns = time_ns,
        .described_modules = g_hash_table_new(NULL, NULL),
    };
}

void hc_outside_image_init_found(struct hc_outside_image *image, struct hc_outside_run *run,
                                 pid_t pid, uint64_t time_ns)
{
    init(image, run, pid, time_ns);
    image->parent_pid = hc_parent_of(pid);
    take_memory(image, hc_other_memory_new(pid));
    hc_other_memory_read_maps(image->memory);
    hc_read_thread_name(pid, pid, image->name);
    hc_outside_image_seek_command(image);
}

void hc_outside_image_init_forked(struct hc_outside_image *image,
                                  const struct hc_outside_image *parent, pid_t pid,
                                  uint64_t time_ns)
{
    init(image, parent->run, pid, time_ns);
    image->parent_pid = parent->pid;
    image->forked_from = parent->number;
    image->command = g_strdup(parent->command);
    take_memory(image, hc_other_memory_fork(parent->memory, pid));
    memcpy(image->name, parent->name, sizeof image->name);
}

void hc_outside_image_exec(struct hc_outside_image *image, const char *name, uint64_t time_ns)
{
    free_memory(image);
    take_memory(image, hc_other_memory_new(image->pid));
    image->number = image->forked_from = 0;
    image->start_ns = time_ns;
    image->began_earlier = false;
    g_clear_pointer(&image->command, g_free);
    g_strlcpy(image->name, name, sizeof image->name);
    g_hash_table_remove_all(image->described_modules);
}

void hc_outside_image_clear(struct hc_outside_image *image)
{
    free_memory(image);
    g_hash_table_unref(image->described_modules);
    g_free(image->command);
}

void hc_outside_image_seek_command(struct hc_outside_image *image)
{
    if (!image->command)
        image->command = hc_read_command(image->pid);
}

void hc_outside_image_announce(struct hc_outside_image *image)
{
    if (image->number)
        return;
    image->number = ++image->run->channel->processes;
    hc_outside_image_seek_command(image);

    const char *command = image->command ? image->command : image->name;
    struct hc_process_record record = {
        .head = {HC_RECORD_PROCESS, image->number, image->start_ns},
        .pid = image->pid,
        .parent_pid = image->parent_pid,
        .forked_from = image->forked_from,
        .inner_pid = image->inner_pid,
    };
    memcpy(record.settings, image->run->settings, sizeof record.settings);
    if (image->began_earlier) {
        record.earlier_life_ns = MAX(hc_age_ns(image->pid), 1);
        hc_read_usage(image->pid, &record.usage);
    }
    hc_record_queue_add(&image->run->queue, &record.head,
                        offsetof(struct hc_process_record, command), command, strlen(command) + 1,
                        NULL);
}

static void describe_module(struct hc_outside_image *image, const struct hc_frame *frame,
                            uint64_t time_ns)
{
    void *place = GUINT_TO_POINTER(frame->module % HC_DESCRIBED_MODULES);
    void *stamp = GUINT_TO_POINTER(frame->module);

    if (g_hash_table_lookup(image->described_modules, place) == stamp)
        return;

    g_autofree struct hc_module_record *record = hc_other_module_record(image->memory, frame);
    if (!record)
        return;
    record->head.process = image->number;
    record->head.time_ns = time_ns;
    hc_record_queue_add(&image->run->queue, &record->head, offsetof(struct hc_module_record, path),
                        record->path, strlen(record->path) + 1,
                        hc_other_module_capture(image->run->symbols, image->pid, record));
    g_hash_table_insert(image->described_modules, place, stamp);
}

static void add_python_frames(struct hc_outside_image *image, const struct hc_sample_record *sample,
                              struct hc_other_python_thread *thread)
{
    struct hc_outside_run *run = image->run;
    enum hc_python_outcome outcome = hc_other_python_add_frames(image->python, thread, &run->stack);
    int refusal = hc_other_memory_end_look(image->memory);

    if (outcome == HC_PYTHON_LATE)
        hc_notes_add(&run->notes, HC_KEY_PYTHON_LATE, NULL, sample->count);
    if (outcome == HC_PYTHON_DOUBTFUL)
        hc_notes_add(&run->notes, HC_KEY_PYTHON_DROPPED, refusal ? READS_DENIED : NULL,
                     sample->count);
    if (outcome == HC_PYTHON_UNREADABLE && !image->has_noted_python) {
        g_autofree char *which = hc_python_unknown_text(thread->known.interpreter.unknown);

        hc_notes_add(&run->notes, HC_KEY_PYTHON_UNKNOWN, which, 1);
        image->has_noted_python = true;
    }
}

void hc_outside_image_add_sample(struct hc_outside_image *image, struct hc_sample_record sample,
                                 const ucontext_t *registers, struct hc_stack_copy copy,
                                 struct hc_other_python_thread *python)
{
    struct hc_raw_stack *stack = &image->run->stack;

    hc_outside_image_announce(image);
    stack->depth = 0;
    stack->end = HC_STACK_BROKEN;
    if (registers)
        hc_other_memory_walk(image->memory, registers, copy, stack);
    for (int i = 0; i < stack->depth; i++)
        if (stack->innermost_first[i].module != HC_NO_MODULE)
            describe_module(image, &stack->innermost_first[i], sample.head.time_ns);
    if (stack->end == HC_STACK_BROKEN && registers && hc_other_memory_left_copy(image->memory))
        hc_notes_add(&image->run->notes, HC_KEY_SHORT_COPY, NULL, 1);
    if (registers)
        add_python_frames(image, &sample, python);
    sample.head.type = HC_RECORD_SAMPLE;
    sample.head.process = image->number;
    sample.depth = stack->depth;
    sample.end = stack->end;
    hc_record_queue_add(&image->run->queue, &sample.head, sizeof sample, stack->innermost_first,
                        stack->depth * sizeof *stack->innermost_first, NULL);
}

void hc_outside_image_end_thread(struct hc_outside_image *image,
                                 const struct hc_thread_identity *thread, uint64_t time_ns)
{
    hc_outside_image_announce(image);

    struct hc_thread_end_record record = {{HC_RECORD_THREAD_END, image->number, time_ns}, *thread};
    hc_record_queue_add(&image->run->queue, &record.head, sizeof record, NULL, 0, NULL);
}

void hc_outside_image_exit(struct hc_outside_image *image, uint64_t time_ns)
{
    hc_outside_image_announce(image);

    struct hc_exit_record record = {.head = {HC_RECORD_EXIT, image->number, time_ns}};
    hc_read_usage(image->pid, &record.usage); /* unless its parent has been quicker */
    hc_record_queue_add(&image->run->queue, &record.head, sizeof record, NULL, 0, NULL);
}
