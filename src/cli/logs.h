/* logs.h - how a command loads its LOG operands. */
#pragma once

#include "cli/selection_flags.h"

/*
 * Loads and merges the NULL-ended `logs`, and narrows them as selection.h describes.
 * Exits on a usage error. On any other failure it says why and returns NULL.
 */
struct hc_profile *hc_logs_load(const char *command, char *const *logs,
                                const struct hc_selection_flags *flags);

/* The two halves of that, for a command that must see its logs before it narrows them. */
struct hc_profile *hc_logs_read(const char *command, char *const *logs,
                                const struct hc_selection_flags *flags);
bool hc_logs_narrow(const char *command, struct hc_profile *profile,
                    const struct hc_selection_flags *flags);

/*
 * The set of names that `typed` means, for a view of one function. If any of its code was inlined,
 * the profile gets frames for inlined functions. On failure it says why and returns NULL.
 */
GHashTable *hc_logs_find_function(struct hc_profile *profile, const char *typed);

/* For a view that shows no notes: says on stderr if a log lacks its end, and what was selected. */
void hc_logs_print_notices(const struct hc_profile *profile);
