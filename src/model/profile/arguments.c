/* arguments.c - turns an op's text back into strings and numbers. */
#include "model/profile/arguments.h"

#include "model/profile/profile.h"

#include <math.h>
#include <string.h>

void hc_arguments_refuse(struct hc_arguments *arguments, enum hc_log_error code, const char *format,
                         ...)
{
    if (arguments->error)
        return;
    va_list values;
    va_start(values, format);
    arguments->error = g_error_new_valist(HC_LOG_ERROR, code, format, values);
    va_end(values);
    g_prefix_error(&arguments->error, "%s: ", arguments->op);
}

/*
 * Unescapes the argument at `text` in place, and returns the next one or NULL. A "%" that starts no
 * escape stands for itself.
 */
static char *cut_argument(char *text)
{
    char *out = text;
    while (*text && *text != ',') {
        if (text[0] == '%' && g_ascii_isxdigit(text[1]) && g_ascii_isxdigit(text[2])) {
            char byte = g_ascii_xdigit_value(text[1]) * 16 + g_ascii_xdigit_value(text[2]);
            *out++ = byte ? byte : '?';
            text += 3;
        } else {
            *out++ = *text++;
        }
    }
    char *next = *text ? text + 1 : NULL;
    *out = '\0';
    return next;
}

void hc_arguments_split(struct hc_arguments *arguments, const char *op, struct hc_span text)
{
    arguments->op = op;
    arguments->count = arguments->next = 0;
    g_string_append_len(g_string_truncate(arguments->storage, 0), text.bytes, text.size);
    char *rest = cut_argument(arguments->storage->str);
    while (rest && arguments->count < HC_MOST_ARGUMENTS) {
        char *value = rest;
        rest = cut_argument(value);
        if (text.size > HC_MOST_TEXT_BYTES && strlen(value) > HC_MOST_TEXT_BYTES)
            hc_arguments_refuse(arguments, HC_LOG_ERROR_LIMIT,
                                "a string is longer than the limit of %d MiB",
                                HC_MOST_TEXT_BYTES >> 20);
        arguments->values[arguments->count++] = value;
    }
}

const char *hc_next_text(struct hc_arguments *arguments)
{
    if (arguments->next < arguments->count)
        return arguments->values[arguments->next++];
    hc_arguments_refuse(arguments, HC_LOG_ERROR_DAMAGED, "too few arguments");
    return "";
}

const char *hc_option(const struct hc_arguments *arguments, const char *key, const char *otherwise)
{
    size_t length = strlen(key);
    for (guint i = arguments->next; i < arguments->count; i++)
        if (strncmp(arguments->values[i], key, length) == 0 && arguments->values[i][length] == '=')
            return arguments->values[i] + length + 1;
    return otherwise;
}

/* The text came from the log, so it must not reach a terminal as it is. */
static void refuse_number(struct hc_arguments *arguments, const char *text, const char *wanted)
{
    g_autofree char *head = g_strndup(text, 40);
    g_autofree char *shown = g_strescape(head, NULL);
    hc_arguments_refuse(arguments, HC_LOG_ERROR_DAMAGED, "\"%s\" is not %s", shown, wanted);
}

guint64 hc_parse_number(struct hc_arguments *arguments, const char *text, guint64 most)
{
    /* Not strtoull(): these are most of a long log, and it costs several times as much. */
    bool hex = text[0] == '0' && text[1] == 'x';
    const char *digit = hex ? text + 2 : text;
    guint64 number = 0;
    bool valid = *digit;
    for (; valid && *digit; digit++) {
        guint value = hex ? g_ascii_xdigit_value(*digit) : *digit - '0';
        guint base = hex ? 16 : 10;
        valid = value < base && g_uint64_checked_mul(&number, number, base) &&
                g_uint64_checked_add(&number, number, value);
    }
    if (valid && number <= most)
        return number;
    refuse_number(arguments, text, "a whole number in range");
    return 0;
}

double hc_parse_real(struct hc_arguments *arguments, const char *text)
{
    char *end = NULL;
    double real = g_ascii_strtod(text, &end);
    if (end != text && !*end && isfinite(real))
        return real;
    refuse_number(arguments, text, "a finite number");
    return 0;
}

guint64 hc_next_number(struct hc_arguments *arguments, guint64 most)
{
    return hc_parse_number(arguments, hc_next_text(arguments), most);
}

double hc_next_real(struct hc_arguments *arguments)
{
    return hc_parse_real(arguments, hc_next_text(arguments));
}
