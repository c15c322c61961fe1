/*
 * module_copy.h - a file, laid out in our memory as a loader would, to learn rules from.
 *
 * It is read, not mapped (see elf_file.h). All that hold a file share one copy, on any thread.
 */
#pragma once

#include "collector/symbols/elf_file.h"
#include "collector/symbols/go_image.h"
#include "stacks/unwind/module.h"

struct hc_module_copy {
    struct hc_mapped_module module; /* without a stamp or a shift, which depend on the process */
    struct hc_file_sections sections;
    struct hc_go_image go_image; /* all zero unless it holds Go */
    char *pages;
    size_t size;
    char *soname; /* the name that programs ask for; or NULL */
    char *identity;
    uint32_t number; /* no two copies have the same */
};

/* NULL unless `file` is a sound 64-bit one, of which under 1 GB is loaded. */
struct hc_module_copy *hc_module_copy_hold(const struct hc_elf_file *file);

/* Both accept NULL. The first adds a hold. */
struct hc_module_copy *hc_module_copy_share(struct hc_module_copy *copy);
void hc_module_copy_release(struct hc_module_copy *copy);
