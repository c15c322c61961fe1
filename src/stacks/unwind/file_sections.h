/*
 * file_sections.h - maps what the loader leaves out of this process's modules.
 *
 * A handler may not take a descriptor, so sections are mapped at start-up, for the files that
 * are loaded by then and not stripped. Their pages are touched only for code with no unwind data in
 * memory.
 *
 * Signals: hc_file_sections_of() may run in a handler.
 */
#pragma once

#include "stacks/unwind/module.h"

/* A search of a section reads all of it, in a handler, so a larger one is left out. */
enum { HC_LARGEST_SECTION = 3 << 20 };

/* Once, before sampling starts. */
void hc_file_sections_map(void);

/* What was not mapped is empty. A copy of a module brings its own. */
struct hc_file_sections hc_file_sections_of(const struct hc_mapped_module *module);
