#include "common/setting_text.h"

#include <ctype.h>
#include <locale.h>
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

bool hc_read_quantity(const char *text, const struct hc_unit *units, double *value)
{
    /* The host may have chosen a locale with a decimal comma. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    char *end = NULL;
    *value = strtod_l(text, &end, plain);
    freelocale(plain);
    if (end == text)
        return false;

    for (const struct hc_unit *unit = units; unit && unit->name; unit++) {
        if (is_word(end, unit->name)) {
            *value = *value * unit->times / unit->per;
            return true;
        }
    }
    return !*after_spaces(end);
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
