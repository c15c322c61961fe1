#include "collector/sources/validate.h"

#include "collector/system/clock.h"

#include <glib.h>
#include <math.h>
#include <string.h>

/* Ten years: far beyond any process, and small enough to add up without overflow. */
static const uint64_t MOST_USAGE_NS = 10ULL * 365 * 24 * 3600 * HC_NS_A_SECOND;

static bool is_sound_usage(const struct hc_cpu_usage *usage)
{
    return usage->user_ns < MOST_USAGE_NS && usage->system_ns < MOST_USAGE_NS &&
           usage->children_user_ns < MOST_USAGE_NS && usage->children_system_ns < MOST_USAGE_NS;
}

/* Returns what follows the string at `text`, or NULL if it does not end within the record. */
static const char *after_string(const char *text, const void *record, size_t size)
{
    const char *end = text ? memchr(text, '\0', (const char *)record + size - text) : NULL;

    return end ? end + 1 : NULL;
}

static bool is_sound_frame(const struct hc_frame *frame)
{
    if (frame->kind == HC_FRAME_NATIVE)
        return frame->size == 0 || frame->offset <= frame->size;
    return frame->kind < HC_FRAME_KINDS;
}

/* Of what a compile starts from. */
static bool is_sound_origin(const struct hc_frame *frame)
{
    return is_sound_frame(frame) &&
           (frame->kind == HC_FRAME_NATIVE || frame->kind == HC_FRAME_REGISTERED);
}

static bool check_process(const void *bytes, size_t size)
{
    const struct hc_process_record *record = bytes;

    for (int id = 0; id < HC_NUMERIC_SETTINGS; id++)
        if (!hc_setting_accepts(id, record->settings[id]))
            return false;
    return record->pid > 0 && record->parent_pid >= 0 && is_sound_usage(&record->usage) &&
           after_string(record->command, record, size);
}

static bool check_exit(const void *bytes, size_t size G_GNUC_UNUSED)
{
    const struct hc_exit_record *record = bytes;

    return is_sound_usage(&record->usage);
}

static bool check_exec(const void *bytes, size_t size)
{
    const struct hc_exec_record *record = bytes;

    return is_sound_usage(&record->usage) && after_string(record->path, record, size);
}

static bool check_module(const void *bytes, size_t size)
{
    const struct hc_module_record *record = bytes;

    return record->module != 0 && record->build_id_size <= HC_MOST_BUILD_ID_BYTES &&
           after_string(record->path, record, size);
}

static bool check_object(const void *bytes, size_t size)
{
    const struct hc_object_record *record = bytes;

    return after_string(after_string(record->name_and_file, record, size), record, size);
}

static bool check_python_code(const void *bytes, size_t size)
{
    const struct hc_python_code_record *record = bytes;

    return after_string(after_string(record->name_and_file, record, size), record, size);
}

static bool check_sample(const void *bytes, size_t size)
{
    const struct hc_sample_record *record = bytes;

    if (record->depth > HC_MOST_FRAMES || record->end >= HC_STACK_ENDS ||
        (record->is_by_hand && (double)record->cpu_ns > HC_LONGEST_CHARGE_NS) ||
        size < sizeof *record + record->depth * sizeof(struct hc_frame))
        return false;
    for (int i = 0; i < record->depth; i++)
        if (!is_sound_frame(&record->innermost_first[i]))
            return false;
    return true;
}

static bool check_trigger(const void *bytes, size_t size G_GNUC_UNUSED)
{
    const struct hc_trigger_record *record = bytes;

    return is_sound_frame(&record->frame) && isfinite(record->charge) && record->charge >= 0 &&
           isfinite(record->share) && record->share >= 0;
}

static bool check_setting(const void *bytes, size_t size G_GNUC_UNUSED)
{
    const struct hc_setting_record *record = bytes;

    return record->id < HC_NUMERIC_SETTINGS && hc_setting_accepts(record->id, record->value);
}

static bool check_note(const void *bytes, size_t size G_GNUC_UNUSED)
{
    const struct hc_note_record *record = bytes;

    return record->note < HC_NOTES;
}

static bool check_compiled_code(const void *bytes, size_t size G_GNUC_UNUSED)
{
    const struct hc_compiled_code_record *record = bytes;

    return record->compile != 0 && is_sound_origin(&record->object) &&
           record->size <= HC_MOST_CODE_BYTES && record->start <= UINT64_MAX - record->size;
}

static bool check_code_bytes(const void *bytes, size_t size)
{
    const struct hc_code_bytes_record *record = bytes;

    return record->size <= size - offsetof(struct hc_code_bytes_record, bytes);
}

static bool check_compile(const void *bytes, size_t size)
{
    const struct hc_compile_record *record = bytes;

    return record->compile != 0 && is_sound_origin(&record->object) &&
           record->cost_ns < MOST_USAGE_NS && after_string(record->reason, record, size);
}

static const struct {
    size_t fixed_size;
    bool (*check)(const void *bytes, size_t size); /* NULL if any values will do */
} shapes[] = {
    [HC_RECORD_PROCESS] = {offsetof(struct hc_process_record, command), check_process},
    [HC_RECORD_EXIT] = {sizeof(struct hc_exit_record), check_exit},
    [HC_RECORD_EXEC] = {offsetof(struct hc_exec_record, path), check_exec},
    [HC_RECORD_MODULE] = {offsetof(struct hc_module_record, path), check_module},
    [HC_RECORD_OBJECT] = {offsetof(struct hc_object_record, name_and_file), check_object},
    [HC_RECORD_SAMPLE] = {sizeof(struct hc_sample_record), check_sample},
    [HC_RECORD_THREAD_END] = {sizeof(struct hc_thread_end_record), NULL},
    [HC_RECORD_TRIGGER] = {sizeof(struct hc_trigger_record), check_trigger},
    [HC_RECORD_SETTING] = {sizeof(struct hc_setting_record), check_setting},
    [HC_RECORD_RESET] = {sizeof(struct hc_record), NULL},
    [HC_RECORD_NOTE] = {sizeof(struct hc_note_record), check_note},
    [HC_RECORD_COMPILED_CODE] = {sizeof(struct hc_compiled_code_record), check_compiled_code},
    [HC_RECORD_CODE_BYTES] = {offsetof(struct hc_code_bytes_record, bytes), check_code_bytes},
    [HC_RECORD_COMPILE] = {offsetof(struct hc_compile_record, reason), check_compile},
    [HC_RECORD_CODE_FREED] = {sizeof(struct hc_code_freed_record), NULL},
    [HC_RECORD_PYTHON_CODE] = {offsetof(struct hc_python_code_record, name_and_file),
                               check_python_code},
    [HC_RECORD_PYTHON_DROPPED] = {sizeof(struct hc_python_dropped_record), NULL},
};

bool hc_record_is_sound(const void *record, size_t size)
{
    const struct hc_record *head = record;

    if (size < sizeof *head || head->type == 0 || head->type >= G_N_ELEMENTS(shapes) ||
        head->process == 0 || size < shapes[head->type].fixed_size)
        return false;
    return !shapes[head->type].check || shapes[head->type].check(record, size);
}
