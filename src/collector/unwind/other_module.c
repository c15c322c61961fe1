#include "collector/unwind/other_module.h"

#include "stacks/python/interpreter.h"

#include <glib.h>
#include <string.h>

struct hc_module_record *hc_other_module_record(struct hc_other_memory *memory,
                                                const struct hc_frame *frame)
{
    struct hc_mapped_module module;
    struct hc_interpreter python;
    const unsigned char *build_id = NULL;

    if (!hc_other_memory_module(memory, frame->address, &module))
        return NULL;

    size_t build_id_size = hc_module_build_id(&module, &build_id);
    struct hc_module_record *record = g_malloc(sizeof *record + strlen(module.name) + 1);
    *record = (struct hc_module_record){
        .head.type = HC_RECORD_MODULE,
        .bias = module.bias - module.shift,
        .address = frame->address,
        .module = frame->module,
        .is_interpreter = hc_interpreter_in_module(&module, &python) && !python.unknown,
        .build_id_size = build_id_size <= sizeof record->build_id ? build_id_size : 0,
    };
    if (record->build_id_size)
        memcpy(record->build_id, build_id, build_id_size);
    memcpy(record->path, module.name, strlen(module.name) + 1);
    return record;
}

struct hc_binary *hc_other_module_capture(struct hc_symbols *symbols, pid_t pid,
                                          const struct hc_module_record *record)
{
    struct hc_loaded_module loaded = {
        .path = record->path,
        .build_id = record->build_id,
        .build_id_size = record->build_id_size,
        .pid = pid,
        .address = record->address,
    };

    return hc_symbols_capture(symbols, &loaded);
}
