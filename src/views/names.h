/*
 * names.h - finds what a user means by a name.
 *
 * The closest kind of match wins: the whole name, then all of it but a C++ parameter list, then
 * any part of it. Errors list what the user might have meant.
 */
#pragma once

#include "profile/profile.h"

#define HC_VIEW_ERROR (hc_view_error_quark())
GQuark hc_view_error_quark(void);

/* `names` is a set of a profile's texts, each of a `kind` of thing. Returns a new subset. */
GHashTable *hc_names_match(GHashTable *names, const char *kind, const char *typed, GError **error);

/* The same among the functions on the sampled stacks, inlined ones included. */
GHashTable *hc_names_match_functions(const struct hc_profile *profile, const char *typed,
                                     GError **error);

/* The same where only one will do. Returns the profile's own text. */
const char *hc_names_match_one_function(const struct hc_profile *profile, const char *typed,
                                        GError **error);

/* Whether a node is in a function of `names`, or in code that was inlined from one. */
bool hc_names_hold_node(GHashTable *names, const struct hc_node *node);
