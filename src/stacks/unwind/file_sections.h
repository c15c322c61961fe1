/*
 * file_sections.h - the parts of a module's file that a walk needs and the loader leaves out.
 *
 * A handler may not take a descriptor, so they are mapped at start-up, for the files that are
 * loaded by then and not stripped. Their pages are touched only for code with no unwind data in
 * memory.
 *
 * Signals: hc_file_sections_of() may run in a handler.
 */
#pragma once

#include "stacks/unwind/module.h"

/* A search of a section reads all of it, in a handler, so a larger one is left out. */
enum { HC_LARGEST_SECTION = 3 << 20 };

struct hc_section {
    const void *bytes;
    size_t size;
};

struct hc_file_sections {
    uint32_t module;
    struct hc_section symbols;
    struct hc_section debug_frame;
    struct hc_range text; /* the largest section of code, in the file's addresses */
};

/* Once, before sampling starts. */
void hc_file_sections_map(void);

/* What was not mapped is empty. */
struct hc_file_sections hc_file_sections_of(const struct hc_mapped_module *module);
