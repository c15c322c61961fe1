#include "cli/options.h"

#include "cli/help.h"
#include "cli/values.h"

#include <getopt.h>
#include <glib.h>

/* getopt knows an option with no letter by its index plus FIRST_CODE. */
enum { FIRST_CODE = 256 };

/* The settings that have a variable, in the order of --help. */
static const struct {
    enum hc_setting_id id;
    const char *heading;
} setting_flags[] = {
    {HC_TOP, NULL}, /* under the heading of the command's own options, which are for the report */
    {HC_REPORT, NULL},     {HC_HZ, "Sampling"},   {HC_WAITS, NULL},
    {HC_DURATION, NULL},   {HC_PAUSED, NULL},     {HC_JITLOG, "The log"},
    {HC_ROTATE, NULL},     {HC_KEEP, NULL},       {HC_HALFLIFE, "How heat is worked out"},
    {HC_PARENT2, NULL},    {HC_FRAMES, NULL},     {HC_WATERMARK, "When a function fires"},
    {HC_CONFIDENCE, NULL}, {HC_BUDGET, NULL},     {HC_COST, NULL},
    {HC_HORIZON, NULL},    {HC_WARM_START, NULL},
};

static struct hc_option option_for_setting(struct hc_setting_flags *flags, enum hc_setting_id id)
{
    const struct hc_setting *setting = &hc_settings[id];
    struct hc_option option = {setting->name, setting->help, .value = &flags->text[id]};

    if (setting->is_switch) {
        option.implied = "yes";
    } else if (setting->words) {
        option.words = setting->words;
        option.word_count = (int)g_strv_length((char **)setting->words);
    } else {
        option.value_name = id < HC_NUMERIC_SETTINGS ? "N" : "PATH";
    }
    return option;
}

/* The command's own options, then the settings, then --help. One with no name ends them. */
static struct hc_option *all_options(const struct hc_usage *usage, bool *wants_help)
{
    GArray *options = g_array_new(TRUE, TRUE, sizeof(struct hc_option));
    struct hc_option help = {"help", "show this help", .letter = 'h', .present = wants_help,
                             .heading = "Help"};

    for (const struct hc_option *own = usage->options; own && own->name; own++)
        g_array_append_vals(options, own, 1);
    for (size_t i = 0; usage->settings && i < G_N_ELEMENTS(setting_flags); i++) {
        struct hc_option option = option_for_setting(usage->settings, setting_flags[i].id);

        option.heading = setting_flags[i].heading;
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
            text ? hc_setting_from_flag(command, id, text) : hc_setting_default_of_commands(id);
    }
}

char **hc_options_parse(const struct hc_usage *usage, int argc, char **argv)
{
    bool wants_help = false;
    g_autofree struct hc_option *options = all_options(usage, &wants_help);

    if (usage->settings)
        *usage->settings = (struct hc_setting_flags){0};
    read_options(options, usage->operand_ends_options, argc, argv);
    if (wants_help) {
        hc_help_print(argv[0], usage, options);
        hc_exit(EXIT_SUCCESS);
    }
    if (usage->settings)
        check_settings(argv[0], usage->settings);
    return argv + optind;
}
