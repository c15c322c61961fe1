/* code.c - registering code objects, naming them, and tuning each. */
#include "hotcharge.h"

#include "stacks/python/interpreter.h"
#include "target/api/native_names.h"
#include "target/api/places.h"
#include "target/common/waiting.h"
#include "target/session/mistakes.h"
#include "target/session/startup.h"
#include "target/session/warm_start.h"
#include "target/triggers/own_time.h"
#include "target/triggers/scripts.h"
#include "target/triggers/triggers.h"
#include "target/triggers/warm.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { LONGEST_NAME = 16384 };

/* Of struct hotcharge_stats in the release that brought it. */
enum { FIRST_STATS_SIZE = offsetof(struct hotcharge_stats, line) + sizeof(int64_t) };

int hotcharge_code_register(const char *name, const char *file, int line, hotcharge_code *out)
{
    if (!name || !out || line < 0)
        return -EINVAL;
    file = file ? file : "";

    size_t name_length = strnlen(name, LONGEST_NAME + 1);
    size_t file_length = strnlen(file, LONGEST_NAME + 1);
    if (name_length > LONGEST_NAME || file_length > LONGEST_NAME)
        return -ENAMETOOLONG;

    size_t size = name_length + 1 + file_length + 1;
    char *name_and_file = malloc(size);
    if (!name_and_file)
        return -ENOMEM;
    memcpy(mempcpy(name_and_file, name, name_length + 1), file, file_length + 1);

    struct hc_object_state *object = NULL;
    hc_startup();
    hc_warm_start_load_setting();

    struct hc_ledger *ledger = hc_own_ledger_lock();
    int error = hc_place_take(HC_FRAME_REGISTERED, &object);
    if (!error) {
        object->name_and_file = name_and_file;
        object->name_and_file_size = size;
        object->line = line;
        hc_object_publish(object);
        *out = object->code;
        hc_warm_start_match(ledger, object);
    }
    hc_own_ledger_unlock();
    if (error)
        free(name_and_file);
    hc_note_host_step(HC_REGISTERED_CODE);
    return -error;
}

static bool has_unreadable_python(void)
{
    void *function = dlsym(RTLD_DEFAULT, "PyEval_EvalCode");
    struct hc_mapped_module module;
    struct hc_interpreter python;

    return function && hc_module_find((uintptr_t)function, &module) &&
           hc_interpreter_in_module(&module, &python) && python.unknown;
}

int hotcharge_code_of_script(const char *name, const char *file, int line, hotcharge_code *out)
{
    if (!name || !file || !out || line < 0)
        return -EINVAL;
    if (strlen(name) > LONGEST_NAME || strlen(file) > LONGEST_NAME)
        return -ENAMETOOLONG;
    hc_startup();
    if (has_unreadable_python())
        return -ENOTSUP;
    hc_own_ledger_lock();
    uint32_t number = hc_script_number(name, file, line);
    hc_own_ledger_unlock();
    if (!number)
        return -ENOSPC;
    *out = hc_script_code(number);
    return 0;
}

int hotcharge_code_unregister(hotcharge_code code)
{
    char *name_and_file = NULL;

    hc_startup();
    hc_own_ledger_lock();

    struct hc_object_state *object = hc_object_find(code);
    int error = !object                                                          ? ENOENT
                : object->frame.kind != HC_FRAME_REGISTERED || object->is_script ? EINVAL
                                                                                 : 0;
    if (!error) {
        name_and_file = object->name_and_file;
        hc_place_release(object);
    }
    hc_own_ledger_unlock();
    free(name_and_file);
    return -error;
}

/* Keeps the ledger lock if it finds the object. */
static struct hc_object_state *lock_object(hotcharge_code code)
{
    hc_startup();
    hc_own_ledger_lock();

    struct hc_object_state *object = hc_object_find(code);
    if (!object)
        hc_own_ledger_unlock();
    return object;
}

static int unlock_object(const struct hc_object_state *object)
{
    if (!object)
        return -ENOENT;
    hc_own_ledger_unlock();
    return 0;
}

int hotcharge_code_set_data(hotcharge_code code, void *data)
{
    hc_startup();

    struct hc_ledger *ledger = hc_own_ledger_lock();
    struct hc_object_state *object = hc_object_find(code);
    if (object) {
        object->data = data;
        hc_warm_fire(ledger, object);
    }
    hc_own_ledger_unlock();
    return object ? 0 : -ENOENT;
}

int hotcharge_code_get_data(hotcharge_code code, void **data)
{
    if (!data)
        return -EINVAL;

    const struct hc_object_state *object = lock_object(code);
    if (object)
        *data = object->data;
    return unlock_object(object);
}

int hotcharge_code_set_watermark(hotcharge_code code, double watermark)
{
    if (watermark != 0 && !hc_setting_accepts(HC_WATERMARK, watermark))
        return -EINVAL;

    struct hc_object_state *object = lock_object(code);
    if (object)
        object->watermark = watermark;
    return unlock_object(object);
}

int hotcharge_code_set_cost(hotcharge_code code, double ms)
{
    if (!hc_setting_accepts(HC_COST, ms))
        return -EINVAL;

    struct hc_object_state *object = lock_object(code);
    if (object)
        object->cost = ms;
    if (object && object->pending_firing)
        hc_triggers_promote(object);
    return unlock_object(object);
}

int hotcharge_code_stats(hotcharge_code code, struct hotcharge_stats *out, size_t size)
{
    if (!out || size < FIRST_STATS_SIZE)
        return -EINVAL;

    struct hc_object_state *object = lock_object(code);
    if (!object)
        return -ENOENT;

    struct hotcharge_stats stats = hc_own_time_stats(object);
    hc_own_ledger_unlock();
    memset(out, 0, size);
    memcpy(out, &stats, MIN(size, sizeof stats));
    return 0;
}

int hotcharge_code_rearm(hotcharge_code code)
{
    struct hc_object_state *object = lock_object(code);

    /* A trigger that has yet to be delivered will have its own answer. */
    if (object && !object->pending_firing)
        hc_ledger_rearm(&object->account, object->account.silenced_by);
    return unlock_object(object);
}

int hotcharge_code_name(hotcharge_code code, char *buffer, size_t size)
{
    struct hc_frame native = {0};
    int result = -ENOENT;

    if (!buffer && size > 0)
        return -EINVAL;
    hc_startup();
    hc_own_ledger_lock();

    const struct hc_object_state *object = hc_object_find(code);
    if (object && object->frame.kind == HC_FRAME_REGISTERED)
        result = snprintf(buffer, size, "%s", object->name_and_file);
    else if (object && hc_object_is_nameless(object))
        result = snprintf(buffer, size, "[unknown]");
    else if (object)
        native = object->frame;
    hc_own_ledger_unlock();
    return native.size ? hc_native_name(&native, buffer, size) : result;
}

int hotcharge_code_source(hotcharge_code code, char *buffer, size_t size, int *line)
{
    if ((!buffer && size > 0) || !line)
        return -EINVAL;

    const struct hc_object_state *object = lock_object(code);
    if (!object)
        return -ENOENT;

    const char *name = object->name_and_file;
    int length = snprintf(buffer, size, "%s", name ? name + strlen(name) + 1 : "");
    *line = object->line;
    hc_own_ledger_unlock();
    return length;
}
