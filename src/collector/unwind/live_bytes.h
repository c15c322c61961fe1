/* live_bytes.h - reads a running process's memory, each page once in a look at one of its threads.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct hc_live_bytes {
    pid_t pid;
    GHashTable *pages; /* by address; NULL for one that could not be read */
    GPtrArray *spans;  /* copies that cross pages */
    size_t size;       /* of all those */
    int refusal;       /* the errno value, if the kernel has denied a read */
};

void hc_live_bytes_init(struct hc_live_bytes *live, pid_t pid);
void hc_live_bytes_clear(struct hc_live_bytes *live);

/* A copy that is aligned as `address` is, and lasts until the look ends; or NULL. */
const void *hc_live_bytes_at(struct hc_live_bytes *live, uintptr_t address, size_t size);

void hc_live_bytes_end_look(struct hc_live_bytes *live);
