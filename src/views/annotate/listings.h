/* listings.h - a function's sampled lines, with their text and the lines around them. */
#pragma once

#include "views/annotate/source_file.h"
#include "views/shared/functions.h"

struct hc_annotation {
    GHashTable *names; /* a set of the profile's texts; each function with one is shown */
    guint context;     /* the most lines to show on either side of a sampled one */
    struct hc_source_search search;
};

struct hc_listed_line {
    guint32 number;
    const char *text; /* or NULL */
    struct hc_tally tally;
};

/* The lines that one function has in one file. */
struct hc_listing {
    const struct hc_function *function;
    const char *file;
    const struct hc_source_file *source; /* NULL if no line is known */
    GArray *rows;                        /* struct hc_listed_line */
};

struct hc_listings {
    GArray *all; /* struct hc_listing: the busiest function first */
    GArray *functions;
    GHashTable *sources;
};

struct hc_listings hc_listings_of(const struct hc_profile *profile,
                                  const struct hc_annotation *annotation);
void hc_listings_clear(struct hc_listings *listings);
