/* debuginfod.h - debug files from the servers in DEBUGINFOD_URLS, within one deadline for all. */
#pragma once

#include "collector/symbols/elf_file.h"

/* All look-ups together wait this long at most. */
enum { HC_FETCH_SECONDS = 3 };

/* Is told of look-ups, on the thread that makes them. */
struct hc_fetch_watcher {
    /* Called before a server is asked, and then every few milliseconds. False ends all fetching. */
    bool (*may_wait)(double seconds_left, void *context);
    /* `is_abandoned` unless the servers answered, with the file or without. */
    void (*end)(const char *module_name, bool is_abandoned, void *context);
    void *context;
};

/* All zero at first. */
struct hc_debuginfod {
    const struct hc_fetch_watcher *watcher; /* or NULL */
    gint64 waited_us;
    bool has_given_up;
};

/* NULL without DEBUGINFOD_URLS. What is in the client's cache is found even after the deadline. */
struct hc_elf_file *hc_debuginfod_find(struct hc_debuginfod *servers, const char *build_id,
                                       const char *module_name);
