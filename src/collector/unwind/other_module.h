/* other_module.h - describes a module of another process, as the library would from inside. */
#pragma once

#include "channel/records.h"
#include "collector/symbols/symbols.h"
#include "collector/unwind/other_memory.h"

/*
 * Returns the record of a frame's module, to be freed; or NULL if the memory does not know it. Of
 * the record's head, only the type is set.
 */
struct hc_module_record *hc_other_module_record(struct hc_other_memory *memory,
                                                const struct hc_frame *frame);

/* As hc_symbols_capture(), for the module of such a record. */
struct hc_binary *hc_other_module_capture(struct hc_symbols *symbols, pid_t pid,
                                          const struct hc_module_record *record);
