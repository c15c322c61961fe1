/* profile_page.h - the page of one profile, which holds it as seen through every lens. */
#pragma once

#include "model/profile/lens.h"
#include "views/html/line_list.h"

#include <stdio.h>

struct hc_profile_page {
    const struct hc_profile *profile; /* that no lens or filter has changed; its catalog may grow */
    struct hc_lens opening;
    guint64 from_ns; /* the span of the timeline; 0 and 0 for the whole */
    guint64 to_ns;
    struct hc_page_sources *sources; /* NULL leaves out the text of source lines */

    /*
     * Applies a lens and the user's filters to a copy, or returns false if they do not go together.
     * They must for the opening lens. NULL applies the lens alone.
     */
    bool (*narrow)(struct hc_profile *copy, struct hc_lens lens, const void *filters);
    const void *filters;
};

void hc_profile_page_print(const struct hc_profile_page *page, FILE *stream);
