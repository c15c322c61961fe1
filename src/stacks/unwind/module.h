/*
 * module.h - a program or library that is laid out in our memory, as it would be to run.
 *
 * It is one of this process, found without the loader's lock, or a copy of another process's.
 * Either way, the addresses that these calls take are ours.
 *
 * A module's stamp sums up which file it is and where it lies. Whatever is remembered about code is
 * kept with that stamp, so a library that takes an unloaded one's place is noticed with no hook on
 * dlclose().
 *
 * Signals: all but hc_modules_init() may run in a handler.
 */
#pragma once

#include "stacks/unwind/go_table.h"

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

enum { HC_NO_MODULE, HC_MAIN_PROGRAM };

struct hc_range {
    uintptr_t start;
    size_t size; /* 0 if there is none */
};

struct hc_section {
    const void *bytes;
    size_t size;
};

/* The parts of a module's file that a walk needs and the loader leaves out. Any may be empty. */
struct hc_file_sections {
    struct hc_section symbols;
    struct hc_section debug_frame;
    struct hc_range text;               /* the largest section of code, in the file's addresses */
    const struct hc_go_table *go_table; /* or NULL */
};

struct hc_mapped_module {
    uint32_t stamp;
    int segment_count;
    uintptr_t bias;           /* from the file's addresses to ours */
    uintptr_t shift;          /* from its process's addresses to ours; 0 in this process */
    const char *name;         /* as it was given to the loader, or to exec */
    const void *unwind_table; /* .eh_frame_hdr, or NULL */
    const ElfW(Phdr) * segments;
    const struct hc_file_sections *sections; /* a copy's; see file_sections.h */
};

void hc_modules_init(void);

/* Among this process's own. */
bool hc_module_find(uintptr_t address, struct hc_mapped_module *module);

/* The readable, loaded segment that holds `address`, or NULL. */
const ElfW(Phdr) * hc_module_segment(const struct hc_mapped_module *module, uintptr_t address);

/* Whether one such segment holds all of the `size` bytes. */
bool hc_module_holds(const struct hc_mapped_module *module, uintptr_t address, size_t size);

/* How many of the `size` bytes at `address` are the module's code. */
size_t hc_module_code_bytes(const struct hc_mapped_module *module, uintptr_t address, size_t size);

/* Points `id` at the build id and returns its size, or returns 0. */
size_t hc_module_build_id(const struct hc_mapped_module *module, const unsigned char **id);

/* Whether it holds the runtime of the Go language. */
bool hc_module_is_go(const struct hc_mapped_module *module);

bool hc_module_is_vdso(const struct hc_mapped_module *module);

/* Writes an absolute path, if one can be had. It may be stale. */
void hc_module_path(const struct hc_mapped_module *module, char *path, size_t size);
