/* annotation.h - a function's source, with each line's share. */
#pragma once

#include "annotate/source_file.h"

#include <stdio.h>

struct hc_annotation {
    GHashTable *names; /* a set of the profile's texts; each function with one is shown */
    guint context;     /* the most lines to show on either side of a sampled one */
    struct hc_source_search search;
};

void hc_annotation_print(const struct hc_profile *profile, const struct hc_annotation *annotation,
                         FILE *stream);
void hc_annotation_print_json(const struct hc_profile *profile,
                              const struct hc_annotation *annotation, FILE *stream);
