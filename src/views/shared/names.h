/*
 * names.h - finds what a user means by a name.
 *
 * The closest kind of match wins: the whole name, then all of it but template arguments and
 * parameters, then what follows a "::" in that (in Python, a dot), then any part. Errors list what
 * the user might have meant.
 */
#pragma once

#include "model/profile/profile.h"

#define HC_VIEW_ERROR (hc_view_error_quark())
GQuark hc_view_error_quark(void);

/* For a message: the shortest few of a set of strings, quoted, and how many more there are. */
char *hc_names_list(GHashTable *names);

/* `names` is a set of a profile's texts, each of a `kind` of thing. Returns a new subset. */
GHashTable *hc_names_match(GHashTable *names, const char *kind, const char *typed, GError **error);

/* The same among the functions on the sampled stacks, inlined ones included. */
GHashTable *hc_names_match_functions(const struct hc_profile *profile, const char *typed,
                                     GError **error);

/* The same where only one will do. A template's instances count as one. */
GHashTable *hc_names_match_one_function(const struct hc_profile *profile, const char *typed,
                                        GError **error);

/* A new array that says, for each site, whether it is in code inlined from one of `names`. */
bool *hc_names_find_in_sites(const struct hc_profile *profile, GHashTable *names);

/* Whether any sampled code was inlined from one of `names`. */
bool hc_names_are_inlined(const struct hc_profile *profile, GHashTable *names);
