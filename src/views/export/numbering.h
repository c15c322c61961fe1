/* numbering.h - numbers tuples from 1, in the order in which they are first seen. */
#pragma once

#include <glib.h>

struct hc_tuple {
    guint64 parts[3];
};

/* The size of the table is the highest number that it has given. */
GHashTable *hc_numbering_new(void);

/* Sets `number`, and returns whether the tuple is new. */
gboolean hc_numbering_add(GHashTable *numbering, struct hc_tuple tuple, guint *number);
