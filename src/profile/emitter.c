/* emitter.c - builds the text of ops, and starts traces. */
#include "profile/emitter.h"

#include "jitlog/writer.h"

#include <math.h>
#include <string.h>

/* Values are escaped, so only hc_arg_key() leaves this byte at the end of the text. */
#define AWAITS_VALUE '\n'

static GString *next_argument(struct hc_emitter *emitter)
{
    GString *text = emitter->text;
    if (text->str[text->len - 1] != AWAITS_VALUE)
        return g_string_append_c(text, ',');
    text->str[text->len - 1] = '=';
    return text;
}

void hc_arg_number(struct hc_emitter *emitter, guint64 number)
{
    char digits[24];
    g_snprintf(digits, sizeof digits, "%" G_GUINT64_FORMAT, number);
    g_string_append(next_argument(emitter), digits);
}

void hc_arg_address(struct hc_emitter *emitter, guint64 address)
{
    g_string_append_printf(next_argument(emitter), "0x%" G_GINT64_MODIFIER "x", address);
}

void hc_arg_real(struct hc_emitter *emitter, double real)
{
    /* Readers refuse what is not finite, and a target can send anything. */
    real = isnan(real) ? 0 : CLAMP(real, -G_MAXDOUBLE, G_MAXDOUBLE);

    /* 15 digits keep 0.09 as it was typed; the values that they would change get all 17. */
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, "%.15g", real), NULL) != real)
        g_ascii_dtostr(digits, sizeof digits, real);
    g_string_append(next_argument(emitter), digits);
}

void hc_arg_text(struct hc_emitter *emitter, const char *text)
{
    GString *out = next_argument(emitter);
    for (; *text; text++) {
        if (g_ascii_isprint(*text) && !strchr("%,<>&\"'{}", *text))
            g_string_append_c(out, *text);
        else
            g_string_append_printf(out, "%%%02X", (guchar)*text);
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
    g_string_assign(emitter->text, "?");
}

void hc_emit_with_descr(struct hc_emitter *emitter, enum hc_op op, const char *descr_text,
                        guint64 descr)
{
    g_string_append(next_argument(emitter), descr_text);
    hc_jitlog_resop_descr(emitter->out, op, emitter->text->str, descr, "");
    g_string_assign(emitter->text, "?");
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
