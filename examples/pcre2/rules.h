/* rules.h - seeded rule sets: patterns, a text, and which pattern searches which part of it. */
#pragma once

#define PCRE2_CODE_UNIT_WIDTH 8

#include <glib.h>
#include <hotcharge.h>
#include <pcre2.h>
#include <stdbool.h>

struct rule {
    pcre2_code *pattern;
    gint64 searches; /* for the counter */
    hotcharge_code code;
    bool is_compiled;
};

struct search {
    struct rule *rule;
    const char *subject;
    size_t length;
};

struct rule_set {
    GArray *rules;    /* of struct rule */
    GArray *searches; /* of struct search, in the order to run them */
    GString *text;
};

/* Returns NULL for an unknown shape. `scale` multiplies the numbers of rules and searches. */
struct rule_set *rule_set_new(const char *shape, double scale, guint32 seed);
void rule_set_free(struct rule_set *set);

/* Ends the program with PCRE2's words for `error`. */
_Noreturn void fail_in_pcre2(const char *action, int error);
