/* warm_list.h - a warm list in memory: the functions that paid off in an earlier run. */
#pragma once

#include <stddef.h>

struct hc_warm_entry {
    const char *name;
    const char *file;
    int line;
    int saving_ms;
};

struct hc_warm_list {
    char *text; /* that the entries point into */
    struct hc_warm_entry *entries;
    size_t count;
    size_t bad_lines; /* which were skipped */
    size_t first_bad_line;
};

/*
 * The list takes `text`, which is from malloc(), even on failure. Returns 0, ENOMEM, or EBADMSG for
 * text of another kind.
 */
int hc_warm_list_parse(struct hc_warm_list *list, char *text);
void hc_warm_list_free(struct hc_warm_list *list);

/* Returns the entry with this name, file and line, or NULL. */
const struct hc_warm_entry *hc_warm_list_find(const struct hc_warm_list *list, const char *name,
                                              const char *file, int line);
