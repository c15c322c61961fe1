/* same_binary.h - opens the binary that a run sampled, and no other. */
#pragma once

#include "collector/symbols/symbols.h"
#include "model/profile/catalog.h"

/*
 * Looks at `path`, or with NULL where the module was. The file must have the module's build id, or
 * if there was none, its code. The result lives as long as `symbols`.
 */
struct hc_binary *hc_same_binary(struct hc_symbols *symbols, const struct hc_module *module,
                                 const char *path, GError **error);
