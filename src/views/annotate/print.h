/* print.h - a function's source with each line's share, as text and as JSON. */
#pragma once

#include "views/annotate/listings.h"

#include <stdio.h>

void hc_annotation_print(const struct hc_profile *profile, const struct hc_annotation *annotation,
                         FILE *stream);
void hc_annotation_print_json(const struct hc_profile *profile,
                              const struct hc_annotation *annotation, FILE *stream);
