/* api_code.c - registering code objects, and naming them. */
#include "hotcharge.h"

#include "library/native_names.h"
#include "library/startup.h"
#include "library/waiting.h"
#include "sampler/triggers.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 16384 };

/*
 * Needs the books, and closes them while it allocates. Returns 0 or an errno value.
 * Chunks come from the heap, so that a host's leak checker finds the names that they point to.
 */
static int take_place(struct hc_object **object)
{
    *object = hc_object_take();
    if (*object)
        return 0;

    hc_books_close();
    struct hc_object *chunk = calloc(HC_OBJECTS_A_CHUNK, sizeof *chunk);
    hc_books_open();
    if (!chunk)
        return ENOMEM;
    if (!hc_objects_add_chunk(chunk)) {
        hc_books_close();
        free(chunk);
        hc_books_open();
    }
    *object = hc_object_take();
    return *object ? 0 : ENOSPC;
}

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

    struct hc_object *object = NULL;
    hc_startup();
    hc_books_open();
    int error = take_place(&object);
    if (!error) {
        object->name_and_file = name_and_file;
        object->name_and_file_size = size;
        object->line = line;
        hc_object_publish(object);
        *out = object->code;
    }
    hc_books_close();
    if (error)
        free(name_and_file);
    return -error;
}

int hotcharge_code_unregister(hotcharge_code code)
{
    char *name_and_file = NULL;

    hc_startup();
    hc_books_open();

    struct hc_object *object = hc_object_find(code);
    int error = !object ? ENOENT : object->frame.kind != HC_FRAME_REGISTERED ? EINVAL : 0;
    if (!error) {
        hc_triggers_drop(object);
        hc_object_withdraw(object);
        hc_wait_for_pins();
        name_and_file = object->name_and_file;
        object->name_and_file = NULL;
        hc_object_give_back(object);
    }
    hc_books_close();
    free(name_and_file);
    return -error;
}

int hotcharge_code_name(hotcharge_code code, char *buffer, size_t size)
{
    struct hc_frame native = {0};
    int result = -ENOENT;

    if (!buffer && size > 0)
        return -EINVAL;
    hc_startup();
    hc_books_open();

    const struct hc_object *object = hc_object_find(code);
    if (object && object->frame.kind == HC_FRAME_REGISTERED)
        result = snprintf(buffer, size, "%s", object->name_and_file);
    else if (object && hc_object_is_nameless(object))
        result = snprintf(buffer, size, "[unknown]");
    else if (object)
        native = object->frame;
    hc_books_close();
    return native.size ? hc_native_name(&native, buffer, size) : result;
}
