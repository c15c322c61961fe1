/*
 * other_code.h - where another process has code, and the copy of the file behind each part.
 *
 * A file is read when an address in it is first asked about.
 */
#pragma once

#include "collector/system/maps.h"
#include "stacks/unwind/module.h"

#include <glib.h>

struct hc_other_code {
    pid_t pid;
    GArray *mappings; /* in order of address */
};

/* It begins with no mappings. */
void hc_other_code_init(struct hc_other_code *code, pid_t pid);
void hc_other_code_clear(struct hc_other_code *code);

/* Gives a new one the mappings of the process that forked it. */
void hc_other_code_inherit(struct hc_other_code *code, const struct hc_other_code *parent);

/* On failure it sets errno, and the mappings stay as they were. */
bool hc_other_code_read_maps(struct hc_other_code *code);

/* The new mapping replaces whatever it overlaps. */
void hc_other_code_add(struct hc_other_code *code, const struct hc_maps_line *line);

bool hc_other_code_has(const struct hc_other_code *code, uintptr_t address);

/* Whether the address is in code that comes from no program or library, as a JIT's. */
bool hc_other_code_is_generated(const struct hc_other_code *code, uintptr_t address);

/* False unless the address is in a file that we can read. */
bool hc_other_code_module(struct hc_other_code *code, uintptr_t address,
                          struct hc_mapped_module *module);
