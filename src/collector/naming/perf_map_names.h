/* perf_map_names.h - finds the function, file and line in a name from a perf map. */
#pragma once

#include "model/profile/catalog.h"

/* All the tiers of a function give one object. A name in no known style is kept as it is. */
const struct hc_object *hc_perf_map_object(struct hc_catalog *catalog, const char *name);
