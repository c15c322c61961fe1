#include "target/session/warm_list.h"

#include "common/warm_format.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

/* Cuts the next field off `rest`, without the spaces around it. One that is missing is empty. */
static char *next_field(char **rest)
{
    static char missing[] = "";
    char *field = strsep(rest, "\t");

    if (!field)
        return missing;
    field += strspn(field, " ");
    for (char *end = strchr(field, '\0'); end > field && (end[-1] == ' ' || end[-1] == '\r');)
        *--end = '\0';
    return field;
}

/* Only \xNN is special, so that a Windows path can be typed as it is. */
static const char *unescaped(char *field)
{
    char *to = strchr(field, '\\');

    if (!to)
        return field;
    for (const unsigned char *from = (unsigned char *)to; *from; to++) {
        bool is_escape =
            from[0] == '\\' && from[1] == 'x' && isxdigit(from[2]) && isxdigit(from[3]);

        *to = (char)(is_escape ? strtol((char[]){(char)from[2], (char)from[3], '\0'}, NULL, 16)
                               : *from);
        from += is_escape ? 4 : 1;
    }
    *to = '\0';
    return field;
}

/* An empty field is 0. */
static bool read_number(const char *field, int *number)
{
    char *end = NULL;
    long value = strtol(field, &end, 10);

    *number = (int)value;
    return !*end && value >= 0 && value <= INT_MAX;
}

/* By hand, as strtod() goes by the host's locale. */
static const char *without_fraction(char *field)
{
    char *point = strchr(field, '.');

    if (point && !point[1 + strspn(point + 1, "0123456789")])
        *point = '\0';
    return field;
}

static bool read_entry(char *rest, struct hc_warm_entry *entry)
{
    entry->name = unescaped(next_field(&rest));
    entry->file = unescaped(next_field(&rest));
    return read_number(next_field(&rest), &entry->line) &&
           read_number(without_fraction(next_field(&rest)), &entry->saving_ms);
}

static int compare(const void *left, const void *right)
{
    const struct hc_warm_entry *a = left;
    const struct hc_warm_entry *b = right;
    int order = a->line != b->line ? a->line - b->line : strcmp(a->name, b->name);

    return order ? order : strcmp(a->file, b->file);
}

static bool make_room(struct hc_warm_list *list, size_t *capacity)
{
    if (list->count < *capacity)
        return true;
    *capacity = 2 * *capacity + 64;

    struct hc_warm_entry *entries = reallocarray(list->entries, *capacity, sizeof *entries);
    if (entries)
        list->entries = entries;
    return entries;
}

static bool has_tab_after_name(const char *line)
{
    line += strspn(line, " ");
    return *line != '\t' && strchr(line, '\t');
}

int hc_warm_list_parse(struct hc_warm_list *list, char *text)
{
    size_t capacity = 0;
    /* A name alone is a valid line, so without such a sign any text would pass for a list. */
    bool is_list = strstr(text, HC_WARM_MARK);

    *list = (struct hc_warm_list){.text = text};
    for (size_t number = 1; text; number++) {
        char *line = strsep(&text, "\n");

        /* On any line, as lists may have been joined. */
        if (strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
            line += strlen(BYTE_ORDER_MARK);
        if (!line[strspn(line, " \t\r")] || line[strspn(line, " ")] == '#')
            continue;
        is_list |= has_tab_after_name(line);
        if (!make_room(list, &capacity))
            return ENOMEM;
        if (read_entry(line, &list->entries[list->count]))
            list->count++;
        else if (list->bad_lines++ == 0)
            list->first_bad_line = number;
    }
    if (!is_list && list->count + list->bad_lines > 0)
        return EBADMSG;
    if (list->count > 0)
        qsort(list->entries, list->count, sizeof *list->entries, compare);
    return 0;
}

void hc_warm_list_free(struct hc_warm_list *list)
{
    free(list->entries);
    free(list->text);
}

const struct hc_warm_entry *hc_warm_list_find(const struct hc_warm_list *list, const char *name,
                                              const char *file, int line)
{
    struct hc_warm_entry key = {.name = name, .file = file, .line = line};

    return list->count ? bsearch(&key, list->entries, list->count, sizeof key, compare) : NULL;
}
