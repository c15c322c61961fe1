/* line_list.h - the source lines that a page's frames are at, and the text around them. */
#pragma once

#include "model/profile/profile.h"

#include <jansson.h>

struct hc_line_list;

/* Where a page looks for source files, and what became of them. The sets own their strings. */
struct hc_page_sources {
    const char *folder;   /* where files may have moved to, or NULL */
    GHashTable *included; /* the paths of the files of which it holds text */
    GHashTable *problems; /* why those that have a fingerprint are not among them */
};

/* With no `sources`, no file is read. */
struct hc_line_list *hc_line_list_new(struct hc_page_sources *sources);
void hc_line_list_free(struct hc_line_list *list);

/* The number of a line in the list, from 1. `function` is the place of `object`. */
guint hc_line_list_add(struct hc_line_list *list, const struct hc_object *object, guint function,
                       const char *path, guint32 line);

/*
 * Adds `lines`, packed: the function, file and line of each. Adds `files` too: each has a `path`,
 * the `text` of some lines by their numbers, and perhaps a `problem` that says why it has less.
 */
void hc_line_list_put(const struct hc_line_list *list, const struct hc_profile *profile,
                      json_t *data);
