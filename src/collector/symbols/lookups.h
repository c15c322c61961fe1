/* lookups.h - what a search for a module is given, and what searches for names return. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* What a process says of a module that it has loaded. None of it is trusted. */
struct hc_loaded_module {
    const char *path; /* perhaps stale or empty; "[vdso]" for the vDSO */
    const unsigned char *build_id;
    size_t build_id_size; /* 0 if it has none */
    pid_t pid;            /* 0 if the process cannot be looked up in /proc */
    pid_t inner_pid;      /* if `pid` is 0, the one that it has in a namespace of its own; or 0 */
    uint64_t address;     /* of some code in it, in the process */
};

/* There is one for each function, so the pointer, like `start` within a binary, identifies it. */
struct hc_native_function {
    const char *name; /* demangled, "module+0xSTART" or "module@plt"; not unique */
    uint64_t start;   /* file addresses, leaving out any cold part */
    uint64_t end;
};

struct hc_address_range {
    uint64_t start;
    uint64_t end;
};

struct hc_source_line {
    const char *function; /* the inlined function that the line is in; NULL if not inlined */
    const char *file;     /* NULL if unknown */
    int line;             /* 0 if unknown */
};
