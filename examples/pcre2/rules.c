#include "rules.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WORDS = 2000, WORDS_IN_A_PATTERN = 24, TEXT_BYTES = 1 << 20 };
enum { LINE_BYTES = 100, DOCUMENT_BYTES = 200000 };

/* Rules that are used alike. */
struct group {
    int rules;
    int searches_each;
    size_t subject_bytes;
};

enum { MOST_GROUPS = 3 };

static const struct shape {
    const char *name;
    struct group groups[MOST_GROUPS];
} shapes[] = {
    {"skewed", {{5000, 2, LINE_BYTES}, {10, 12000, LINE_BYTES}}},
    {"flat", {{1000, 150, LINE_BYTES}}},
    {"slow", {{5000, 2, LINE_BYTES}, {10, 8, DOCUMENT_BYTES}}},
    {"mixed", {{5000, 2, LINE_BYTES}, {500, 150, LINE_BYTES}, {5, 8, DOCUMENT_BYTES}}},
};

void fail_in_pcre2(const char *action, int error)
{
    PCRE2_UCHAR words[256] = "";

    pcre2_get_error_message(error, words, sizeof words);
    g_printerr("match: cannot %s: %s\n", action, (const char *)words);
    exit(EXIT_FAILURE);
}

static GPtrArray *make_words(GRand *random)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);

    for (int i = 0; i < WORDS; i++) {
        int length = g_rand_int_range(random, 4, 10);
        char *word = g_malloc0(length + 1);

        for (int letter = 0; letter < length; letter++)
            word[letter] = (char)g_rand_int_range(random, 'a', 'z' + 1);
        g_ptr_array_add(words, word);
    }
    return words;
}

static const char *any_word(const GPtrArray *words, GRand *random)
{
    return words->pdata[g_rand_int_range(random, 0, (int)words->len)];
}

/* Words, of which one in four has a value, as in a service's log. */
static GString *make_text(const GPtrArray *words, GRand *random)
{
    GString *text = g_string_sized_new(TEXT_BYTES);

    while (text->len < TEXT_BYTES) {
        g_string_append(text, any_word(words, random));
        if (g_rand_int_range(random, 0, 4) == 0)
            g_string_append_printf(text, "=%d", g_rand_int_range(random, 0, 1000));
        g_string_append_c(text, ' ');
    }
    return text;
}

/* As in \b(?:user|token|...)\s*=\s*\d+ */
static pcre2_code *make_pattern(const GPtrArray *words, GRand *random)
{
    g_autoptr(GString) source = g_string_new("\\b(?:");
    PCRE2_SIZE offset = 0;
    int error = 0;

    for (int i = 0; i < WORDS_IN_A_PATTERN; i++) {
        g_string_append(source, any_word(words, random));
        g_string_append_c(source, i + 1 < WORDS_IN_A_PATTERN ? '|' : ')');
    }
    g_string_append(source, "\\s*=\\s*\\d+");

    pcre2_code *pattern =
        pcre2_compile((PCRE2_SPTR)source->str, source->len, 0, &error, &offset, NULL);
    if (!pattern)
        fail_in_pcre2("parse a pattern", error);
    return pattern;
}

static guint scaled_rules(const struct group *group, double scale)
{
    return (guint)ceil(group->rules * scale);
}

static void add_searches(struct rule_set *set, struct rule *rule, const struct group *group,
                         GRand *random)
{
    for (int i = 0; i < group->searches_each; i++) {
        int start = g_rand_int_range(random, 0, (int)(TEXT_BYTES - group->subject_bytes));
        struct search search = {rule, set->text->str + start, group->subject_bytes};

        g_array_append_val(set->searches, search);
    }
}

static void shuffle(GArray *searches, GRand *random)
{
    struct search *all = (struct search *)searches->data;

    for (int i = (int)searches->len - 1; i > 0; i--) {
        int other = g_rand_int_range(random, 0, i + 1);
        struct search kept = all[i];

        all[i] = all[other];
        all[other] = kept;
    }
}

static struct rule_set *make_set(const struct shape *shape, double scale, GRand *random)
{
    g_autoptr(GPtrArray) words = make_words(random);
    struct rule_set *set = g_new(struct rule_set, 1);
    guint rules = 0;

    set->text = make_text(words, random);
    set->searches = g_array_new(FALSE, FALSE, sizeof(struct search));
    set->rules = g_array_new(FALSE, TRUE, sizeof(struct rule));
    for (int group = 0; group < MOST_GROUPS; group++)
        rules += scaled_rules(&shape->groups[group], scale);
    g_array_set_size(set->rules, rules); /* at once, as searches point into it */

    struct rule *rule = (struct rule *)set->rules->data;
    for (int group = 0; group < MOST_GROUPS; group++) {
        for (guint i = 0; i < scaled_rules(&shape->groups[group], scale); i++, rule++) {
            rule->pattern = make_pattern(words, random);
            add_searches(set, rule, &shape->groups[group], random);
        }
    }
    shuffle(set->searches, random);
    return set;
}

struct rule_set *rule_set_new(const char *shape, double scale, guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);

    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++)
        if (strcmp(shapes[i].name, shape) == 0)
            return make_set(&shapes[i], scale, random);
    return NULL;
}

void rule_set_free(struct rule_set *set)
{
    for (guint i = 0; i < set->rules->len; i++)
        pcre2_code_free(g_array_index(set->rules, struct rule, i).pattern);
    g_array_unref(set->rules);
    g_array_unref(set->searches);
    g_string_free(set->text, TRUE);
    g_free(set);
}
