#include "views/display/warning_list.h"

static void clear_warning(void *warning)
{
    g_free(((struct hc_warning *)warning)->message);
}

GArray *hc_warning_list_new(void)
{
    GArray *warnings = g_array_new(FALSE, FALSE, sizeof(struct hc_warning));

    g_array_set_clear_func(warnings, clear_warning);
    return warnings;
}

void hc_warn(GArray *warnings, const char *kind, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    struct hc_warning warning = {kind, g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    g_array_append_val(warnings, warning);
}

void hc_warning_list_drop(GArray *warnings, const char *kind)
{
    for (guint i = warnings->len; i-- > 0;)
        if (g_str_equal(g_array_index(warnings, struct hc_warning, i).kind, kind))
            g_array_remove_index(warnings, i);
}

void hc_warning_list_append(const GArray *warnings, struct hc_terminal terminal, GString *out)
{
    for (guint i = 0; i < warnings->len; i++)
        hc_terminal_append_paragraph(terminal, out, HC_WARM, HC_NOTE_LABEL,
                                     g_array_index(warnings, struct hc_warning, i).message);
}

json_t *hc_warning_list_json(const GArray *warnings)
{
    json_t *array = json_array();

    for (guint i = 0; i < warnings->len; i++) {
        const struct hc_warning *warning = &g_array_index(warnings, struct hc_warning, i);
        json_t *entry = hc_json_append_object(array);

        hc_json_put_text(entry, "kind", warning->kind);
        hc_json_put_text(entry, "message", warning->message);
    }
    return array;
}
