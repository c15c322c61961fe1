/* emitter.c - builds the text of ops, and starts traces. */
#include "model/profile/emitter.h"

#include "model/jitlog/writer.h"

#include <math.h>
#include <string.h>

/* How the text of each op begins. */
#define NO_RESULT "?"

/* Values are escaped, so only hc_arg_key() leaves this byte at the end of the text. */
#define AWAITS_VALUE '\n'

void hc_emitter_init(struct hc_emitter *emitter)
{
    *emitter = (struct hc_emitter){.text = g_string_new(NO_RESULT)};
    for (int kind = 0; kind < HC_ENTRY_KINDS; kind++)
        emitter->ids[kind] = g_array_new(FALSE, TRUE, sizeof(guint32));
}

void hc_emitter_clear(struct hc_emitter *emitter)
{
    g_string_free(emitter->text, TRUE);
    for (int kind = 0; kind < HC_ENTRY_KINDS; kind++)
        g_array_unref(emitter->ids[kind]);
}

guint32 hc_id_of(const struct hc_emitter *emitter, enum hc_entry_kind kind, const void *entry)
{
    const GArray *ids = emitter->ids[kind];
    return entry && hc_index_of(entry) < ids->len ? g_array_index(ids, guint32, hc_index_of(entry))
                                                  : 0;
}

void hc_set_id(struct hc_emitter *emitter, enum hc_entry_kind kind, const void *entry, guint32 id)
{
    if (hc_index_of(entry) >= emitter->ids[kind]->len)
        g_array_set_size(emitter->ids[kind], hc_index_of(entry) + 1);
    g_array_index(emitter->ids[kind], guint32, hc_index_of(entry)) = id;
}

static GString *next_argument(struct hc_emitter *emitter)
{
    GString *text = emitter->text;
    if (text->str[text->len - 1] != AWAITS_VALUE)
        return g_string_append_c(text, ',');
    text->str[text->len - 1] = '=';
    return text;
}

/* By hand, as printf() would be most of the cost of a log. */
static inline void append_digits(GString *text, guint64 number, unsigned base)
{
    char digits[sizeof "18446744073709551615"];
    char *end = digits + sizeof digits, *first = end;

    do
        *--first = "0123456789abcdef"[number % base];
    while ((number /= base) > 0);
    while (first < end)
        g_string_append_c(text, *first++);
}

static void append_number(GString *text, guint64 number)
{
    append_digits(text, number, 10);
}

void hc_arg_number(struct hc_emitter *emitter, guint64 number)
{
    append_number(next_argument(emitter), number);
}

void hc_arg_append_number(struct hc_emitter *emitter, guint64 number)
{
    append_number(emitter->text, number);
}

void hc_arg_extend(struct hc_emitter *emitter, char separator, guint64 number)
{
    append_number(g_string_append_c(emitter->text, separator), number);
}

void hc_arg_address(struct hc_emitter *emitter, guint64 address)
{
    append_digits(g_string_append(next_argument(emitter), "0x"), address, 16);
}

/* Readers refuse what is not finite, and a target can send anything. */
static double made_finite(double real)
{
    return isnan(real) ? 0 : CLAMP(real, -G_MAXDOUBLE, G_MAXDOUBLE);
}

void hc_arg_real(struct hc_emitter *emitter, double real)
{
    real = made_finite(real);

    /* 15 digits keep 0.09 as it was typed; the values that they would change get all 17. */
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, "%.15g", real), NULL) != real)
        g_ascii_dtostr(digits, sizeof digits, real);
    g_string_append(next_argument(emitter), digits);
}

void hc_arg_computed_real(struct hc_emitter *emitter, double real)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE] = "0";
    if (real != 0)
        g_ascii_dtostr(digits, sizeof digits, made_finite(real));
    g_string_append(next_argument(emitter), digits);
}

static bool needs_escape(char byte)
{
    switch (byte) {
    case '%':
    case ',':
    case '<':
    case '>':
    case '&':
    case '"':
    case '\'':
    case '{':
    case '}':
        return true;
    default:
        return !g_ascii_isprint(byte);
    }
}

void hc_arg_text(struct hc_emitter *emitter, const char *text)
{
    static const char digits[] = "0123456789ABCDEF";
    GString *out = next_argument(emitter);
    for (; *text; text++) {
        if (needs_escape(*text)) {
            g_string_append_c(out, '%');
            g_string_append_c(out, digits[(guchar)*text / 16]);
            g_string_append_c(out, digits[(guchar)*text % 16]);
        } else {
            g_string_append_c(out, *text);
        }
    }
}

void hc_arg_key(struct hc_emitter *emitter, const char *key)
{
    hc_arg_text(emitter, key);
    g_string_append_c(emitter->text, AWAITS_VALUE);
}

void hc_arg_option(struct hc_emitter *emitter, const char *key, guint64 number)
{
    if (number) {
        hc_arg_key(emitter, key);
        hc_arg_number(emitter, number);
    }
}

void hc_emit(struct hc_emitter *emitter, enum hc_op op)
{
    hc_jitlog_resop(emitter->out, op, emitter->text->str, "");
    g_string_truncate(emitter->text, strlen(NO_RESULT));
}

void hc_emit_with_descr(struct hc_emitter *emitter, enum hc_op op, const char *descr_text,
                        guint64 descr)
{
    g_string_append(next_argument(emitter), descr_text);
    hc_jitlog_resop_descr(emitter->out, op, emitter->text->str, descr, "");
    g_string_truncate(emitter->text, strlen(NO_RESULT));
}

guint64 hc_emit_trace(struct hc_emitter *emitter, const char *type, guint64 ref, const char *name)
{
    g_autofree char *driver = g_strconcat(HC_DRIVER_PREFIX, name, NULL);
    hc_jitlog_start_trace(emitter->out, ++emitter->trace, type, ref, driver);
    emitter->journal = NULL;
    return emitter->trace;
}

void hc_emit_journal(struct hc_emitter *emitter, const char *name)
{
    if (g_strcmp0(emitter->journal, name) == 0)
        return;
    hc_jitlog_trace_opt(emitter->out, hc_emit_trace(emitter, "bridge", 0, name));
    emitter->journal = name;
}
