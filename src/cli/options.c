#include "cli/options.h"

#include "cli/values.h"

#include <getopt.h>
#include <glib.h>
#include <stdio.h>

/* getopt knows an option with no letter by its index plus FIRST_CODE. */
enum { FIRST_CODE = 256, HELP_COLUMN = 22 };

static struct hc_option option_for_setting(struct hc_setting_flags *flags, enum hc_setting_id id)
{
    const struct hc_setting *setting = &hc_settings[id];

    return (struct hc_option){
        .name = setting->name,
        .help = setting->help,
        .value_name = id >= HC_NUMERIC_SETTINGS ? "PATH" : (setting->words ? "WORD" : "N"),
        .value = &flags->text[id],
        .implied = setting->is_switch ? "yes" : NULL,
    };
}

/* The command's own options, then the settings, then --help. One with no name ends them. */
static struct hc_option *all_options(const struct hc_usage *usage, bool *wants_help)
{
    GArray *options = g_array_new(TRUE, TRUE, sizeof(struct hc_option));
    struct hc_option help = {"help", "show this help", .letter = 'h', .present = wants_help};

    for (const struct hc_option *own = usage->options; own && own->name; own++)
        g_array_append_vals(options, own, 1);
    for (int id = 0; usage->settings && id < HC_SETTINGS; id++) {
        struct hc_option option = option_for_setting(usage->settings, id);

        *option.value = NULL;
        if (hc_settings[id].variable)
            g_array_append_val(options, option);
    }
    g_array_append_val(options, help);
    return (struct hc_option *)g_array_free(options, FALSE);
}

/* As getopt says it. */
static int argument_of(const struct hc_option *option)
{
    if (!option->value)
        return no_argument;
    return option->implied ? optional_argument : required_argument;
}

static void print_range(const struct hc_setting *setting)
{
    printf("%*s(%s; default ", HELP_COLUMN, "", setting->range);
    if (setting->words)
        printf("%s)\n", setting->words[(int)setting->initial]);
    else
        printf("%g)\n", setting->initial);
}

static void print_help(const char *command, const struct hc_usage *usage,
                       const struct hc_option *options)
{
    printf("Usage: hotcharge %s [OPTION...] %s\n\n%s\n\nOptions:\n", command, usage->operands,
           usage->description);
    for (const struct hc_option *option = options; option->name; option++) {
        int setting = usage->settings ? hc_setting_find(option->name) : -1;
        int column = option->letter ? printf("  -%c, ", option->letter) : printf("      ");

        column += printf("--%s %s", option->name,
                         argument_of(option) == required_argument ? option->value_name : "");
        printf("%*s%s\n", MAX(HELP_COLUMN - column, 1), "", option->help);
        if (setting >= 0 && setting < HC_NUMERIC_SETTINGS)
            print_range(&hc_settings[setting]);
    }
    if (usage->settings)
        puts("\nEach setting can also come from the environment: --hz is HOTCHARGE_HZ.");
}

static int code_of(const struct hc_option *options, int index)
{
    return options[index].letter ? options[index].letter : FIRST_CODE + index;
}

static const struct hc_option *option_with_code(const struct hc_option *options, int code)
{
    for (int i = 0; options[i].name; i++)
        if (code_of(options, i) == code)
            return &options[i];
    return NULL;
}

static _Noreturn void refuse_option(const struct hc_option *options, char **argv)
{
    const struct hc_option *known = option_with_code(options, optopt);

    if (known)
        hc_usage_error(argv[0], "--%s %s", known->name,
                       known->value ? "needs a value" : "takes no value");
    if (optopt)
        hc_usage_error(argv[0], "unknown option '-%c'", optopt);
    hc_usage_error(argv[0], "unknown option '%s'", argv[optind - 1]);
}

static void store_value(const char *command, const struct hc_option *option, const char *text)
{
    size_t place = 0;

    while (option->repeats && option->value[place])
        place++;
    if (place == HC_MOST_REPEATS)
        hc_usage_error(command, "--%s can be given at most %d times", option->name,
                       HC_MOST_REPEATS);
    option->value[place] = text;
}

static void read_options(const struct hc_option *options, bool operand_ends_options, int argc,
                         char **argv)
{
    g_autoptr(GArray) names = g_array_new(TRUE, TRUE, sizeof(struct option));
    g_autoptr(GString) letters = g_string_new(operand_ends_options ? "+" : "");
    int code = 0;

    for (int i = 0; options[i].name; i++) {
        struct option name = {options[i].name, argument_of(&options[i]),
                              .val = code_of(options, i)};

        g_array_append_val(names, name);
        if (options[i].letter)
            g_string_append_printf(letters, "%c%s", options[i].letter, name.has_arg ? ":" : "");
    }
    opterr = 0;
    optind = 0; /* starts getopt afresh */
    while ((code = getopt_long(argc, argv, letters->str, (void *)names->data, NULL)) != -1) {
        const struct hc_option *option = option_with_code(options, code);

        if (!option)
            refuse_option(options, argv);
        /* An empty variable may have been meant as the value. --name=--value is allowed. */
        if (optarg && optarg == argv[optind - 1] && g_str_has_prefix(optarg, "--"))
            hc_usage_error(argv[0], "--%s needs a value before '%s'", option->name, optarg);
        if (option->value)
            store_value(argv[0], option, optarg ? optarg : option->implied);
        else
            *option->present = true;
    }
}

static void check_settings(const char *command, struct hc_setting_flags *flags)
{
    for (int id = 0; id < HC_NUMERIC_SETTINGS; id++) {
        const char *text = flags->text[id];

        flags->values[id] =
            text ? hc_setting_from_flag(command, id, text) : hc_settings[id].initial;
    }
}

char **hc_options_parse(const struct hc_usage *usage, int argc, char **argv)
{
    bool wants_help = false;
    g_autofree struct hc_option *options = all_options(usage, &wants_help);

    read_options(options, usage->operand_ends_options, argc, argv);
    if (wants_help) {
        print_help(argv[0], usage, options);
        hc_exit(EXIT_SUCCESS);
    }
    if (usage->settings)
        check_settings(argv[0], usage->settings);
    return argv + optind;
}
