/* locate.h - finds the file behind a loaded module, whose announced path may be stale or wrong. */
#pragma once

#include "collector/symbols/elf_file.h"
#include "collector/symbols/lookups.h"

struct hc_location {
    struct hc_elf_file *file; /* NULL if there is none to be had */
    char *path;               /* the best name for it; never empty */
    uint64_t load_address;    /* of its ELF header in the process; 0 if unknown */
    pid_t pid;                /* that process, as /proc knows it */
};

/* The caller owns the result's file and path. */
struct hc_location hc_locate_module(const struct hc_loaded_module *module, const char *build_id);
