#include "common/setting_text.h"

#include <ctype.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *after_spaces(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

static bool is_word(const char *text, const char *word)
{
    text = after_spaces(text);
    return strncasecmp(text, word, strlen(word)) == 0 && !*after_spaces(text + strlen(word));
}

/* Each of these moves `text` past what it reads. */
static bool take_number(const char **text, double *number)
{
    /* The host may have chosen a locale with a decimal comma. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    const char *start = *text;
    char *end = NULL;

    *number = strtod_l(start, &end, plain);
    freelocale(plain);
    *text = after_spaces(end);
    return end != start;
}

static const struct hc_unit *take_unit(const char **text, const struct hc_unit *units)
{
    size_t length = strcspn(*text, "0123456789 \t\n\v\f\r");

    for (const struct hc_unit *unit = units; unit && unit->name; unit++) {
        if (strlen(unit->name) == length && strncasecmp(*text, unit->name, length) == 0) {
            *text = after_spaces(*text + length);
            return unit;
        }
    }
    return NULL;
}

bool hc_read_quantity(const char *text, const struct hc_unit *units, double *value)
{
    if (!take_number(&text, value))
        return false;

    const struct hc_unit *unit = take_unit(&text, units);
    if (!unit)
        return !*text;
    *value = *value * unit->times / unit->per;

    while (isdigit((unsigned char)*text) && !signbit(*value)) {
        const struct hc_unit *larger = unit;
        double part = 0;

        take_number(&text, &part);
        unit = take_unit(&text, units);
        if (!unit || unit->times / unit->per >= larger->times / larger->per)
            return false;
        *value += part * unit->times / unit->per;
    }
    return !*text;
}

static bool read_word(const char *const *words, const char *text, double *value)
{
    for (int i = 0; words && words[i]; i++) {
        if (is_word(text, words[i])) {
            *value = i;
            return true;
        }
    }
    return false;
}

static bool read_value(const struct hc_setting *setting, const char *text, double *value)
{
    static const char *const truths[] = {"false", "true", NULL};
    static const char *const positions[] = {"off", "on", NULL};

    if (setting->is_switch && (read_word(truths, text, value) || read_word(positions, text, value)))
        return true;
    return read_word(setting->words, text, value) || hc_read_quantity(text, setting->units, value);
}

bool hc_setting_parse(enum hc_setting_id id, const char *text, double *value, char *message,
                      size_t size)
{
    const struct hc_setting *setting = &hc_settings[id];
    double parsed = 0;

    if (read_value(setting, text, &parsed) && hc_setting_accepts(id, parsed)) {
        *value = parsed;
        return true;
    }
    snprintf(message, size, "%s must be %s, not \"%.40s\"", setting->name, setting->range, text);
    for (char *byte = message; *byte; byte++)
        if (*byte < ' ' || *byte > '~')
            *byte = '?';
    return false;
}
