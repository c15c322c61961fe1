#include "cli/help.h"

#include <glib.h>
#include <string.h>

enum { WIDTH = 80, GAP = 2, WORD_COLUMN = 17, FLAG_COLUMN = 26 };

/* `text` starts at `column`, below `term` if there is no room beside it, and wraps. */
static void print_entry(FILE *stream, const char *term, int column, const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", 0);
    int used = fprintf(stream, "  %s", term);

    for (char **word = words; *word; word++) {
        bool is_first = word == words;

        if (is_first ? used + GAP > column : used + 1 + strlen(*word) > WIDTH) {
            fputc('\n', stream);
            used = 0;
        }
        used += fprintf(stream, "%*s%s", MAX(column - used, 1), "", *word);
    }
    fputc('\n', stream);
}

void hc_help_print_heading(FILE *stream, const char *heading)
{
    fprintf(stream, "\n%s:\n", heading);
}

void hc_help_print_word(FILE *stream, const char *word, const char *meaning)
{
    print_entry(stream, word, WORD_COLUMN, meaning);
}

static void print_flag(const struct hc_option *option)
{
    g_autoptr(GString) term = g_string_new("    ");

    if (option->letter)
        g_string_printf(term, "-%c, ", option->letter);
    g_string_append_printf(term, "--%s", option->name);
    if (option->value_name)
        g_string_append_printf(term, " %s", option->value_name);
    for (int i = 0; i < option->word_count; i++)
        g_string_append_printf(term, "%c%s", i ? '|' : ' ', option->words[i]);
    print_entry(stdout, term->str, FLAG_COLUMN, option->help);
}

static void print_range(enum hc_setting_id id)
{
    const struct hc_setting *setting = &hc_settings[id];
    double value = hc_setting_default_of_commands(id);
    g_autofree char *initial =
        setting->words ? g_strdup(setting->words[(int)value]) : g_strdup_printf("%g", value);
    g_autofree char *text = g_strdup_printf("(%s; default %s)", setting->range, initial);

    print_entry(stdout, "", FLAG_COLUMN, text);
}

void hc_help_print(const char *command, const struct hc_usage *usage,
                   const struct hc_option *options)
{
    printf("Usage: hotcharge %s [OPTION...] %s\n\n%s\n", command, usage->operands,
           usage->description);
    if (usage->explain_operands)
        usage->explain_operands();
    for (const struct hc_option *option = options; option->name; option++) {
        int setting = usage->settings ? hc_setting_find(option->name) : -1;

        if (option->heading)
            hc_help_print_heading(stdout, option->heading);
        print_flag(option);
        if (setting >= 0 && setting < HC_NUMERIC_SETTINGS)
            print_range(setting);
    }
    if (usage->settings)
        puts("\nEach setting can also come from the environment: --hz is HOTCHARGE_HZ.");
}
