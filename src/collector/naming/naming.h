/* naming.h - turns the frames of a process into the objects and source lines of a profile. */
#pragma once

#include "channel/records.h"
#include "collector/symbols/symbols.h"
#include "model/profile/sweep.h"

/* Shared by all processes, so that each address of each file is looked up once. */
struct hc_namer;

/* What one process image has said of its modules, registered objects and compiled code. */
struct hc_code_map;

/* What a frame comes to. */
struct hc_place {
    const struct hc_object *object;
    const struct hc_site *site; /* NULL where the object's own file and `line` say it all */
    guint32 line;
    guint64 address; /* as in struct hc_sample */
};

struct hc_namer *hc_namer_new(struct hc_catalog *catalog, struct hc_symbols *symbols);
void hc_namer_free(struct hc_namer *namer);
struct hc_symbols *hc_namer_symbols(const struct hc_namer *namer);
void hc_namer_keep(const struct hc_namer *namer, struct hc_sweep *sweep);

struct hc_code_map *hc_code_map_new(struct hc_namer *namer,
                                    const struct hc_process_record *process);
void hc_code_map_free(struct hc_code_map *map);
void hc_code_map_keep(const struct hc_code_map *map, struct hc_sweep *sweep);

void hc_code_map_add_module(struct hc_code_map *map, const struct hc_module_record *record,
                            struct hc_binary *binary);
void hc_code_map_add_object(struct hc_code_map *map, const struct hc_object_record *record);
void hc_code_map_add_python_code(struct hc_code_map *map,
                                 const struct hc_python_code_record *record);
void hc_code_map_add_compiled(struct hc_code_map *map,
                              const struct hc_compiled_code_record *record);

/* The jit object of a hotcharge_compile, or NULL. It outlasts the code, as late samples may. */
const struct hc_object *hc_code_map_compiled(const struct hc_code_map *map, uint64_t compile);

/* Code of which nothing is known is all one object, "[unknown]". */
struct hc_place hc_code_map_find(struct hc_code_map *map, const struct hc_frame *frame);

/* How many innermost frames to leave out, so that time in `read` is not shown in glibc's helpers.
 */
size_t hc_code_map_hidden_frames(const struct hc_code_map *map,
                                 const struct hc_frame *innermost_first, size_t depth);
