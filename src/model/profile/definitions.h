/* definitions.h - writes the catalog's entries that a window needs and a log does not have yet. */
#pragma once

#include "model/profile/emitter.h"

struct hc_definitions {
    struct hc_emitter *emitter;
    GPtrArray *missing[HC_ENTRY_KINDS];
    GHashTable *site_by_file; /* the first in each file: the others refer to it for the path */
    bool with_serials;        /* by which merged logs of a series know a process or thread again */
};

void hc_definitions_init(struct hc_definitions *definitions, struct hc_emitter *emitter,
                         bool with_serials);
void hc_definitions_clear(struct hc_definitions *definitions);

/* A flush calls these in order. The last goes on in the journal of stacks. */
void hc_definitions_find(struct hc_definitions *definitions, const struct hc_catalog *catalog,
                         const struct hc_window *window);
void hc_definitions_write_traces(struct hc_definitions *definitions);
void hc_definitions_write_stacks(struct hc_definitions *definitions);

/* Says which entries the log will not name again: those that a traced sweep does not keep. */
void hc_definitions_sweep(struct hc_definitions *definitions, const struct hc_sweep *sweep);
