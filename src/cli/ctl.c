/* ctl.c - hotcharge ctl: reads and changes the settings of a running process tree. */
#include "cli/commands.h"

#include "cli/help.h"
#include "cli/options.h"
#include "cli/remote.h"
#include "cli/values.h"

#include <stdio.h>

enum action { SHOW, SET, RESET };

struct request {
    enum action action;
    enum hc_setting_id id;
    double value;
};

static const struct {
    const char *word;
    const char *help;
    struct request request;
} verbs[] = {
    {"pause", "take no samples; the same as paused=yes", {SET, HC_PAUSED, 1}},
    {"resume", "take them again", {SET, HC_PAUSED, 0}},
    {"reset", "clear the charges, and let every function fire again", {.action = RESET}},
};

static bool can_show(int id)
{
    return id >= 0 && id < HC_NUMERIC_SETTINGS && hc_settings[id].variable;
}

static void explain_changeable(const struct hc_setting *setting)
{
    g_autofree char *values =
        setting->words ? g_strjoinv("|", (char **)setting->words) : g_strdup("N");
    g_autofree char *form = g_strconcat(setting->name, "=", values, NULL);

    hc_help_print_word(stdout, form, setting->help);
}

static void explain_names(void)
{
    hc_help_print_heading(stdout, "Actions");
    for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++)
        hc_help_print_word(stdout, verbs[i].word, verbs[i].help);
    hc_help_print_heading(stdout, "Settings to show or change");
    for (int id = 0; id < HC_NUMERIC_SETTINGS; id++)
        if (hc_panel_can_set(id))
            explain_changeable(&hc_settings[id]);
    hc_help_print_heading(stdout, "Settings that are fixed while sampling");
    for (int id = 0; id < HC_NUMERIC_SETTINGS; id++)
        if (can_show(id) && !hc_panel_can_set(id))
            hc_help_print_word(stdout, hc_settings[id].name, hc_settings[id].help);
}

static struct request parse_request(const char *command, const char *operand)
{
    g_auto(GStrv) parts = g_strsplit(operand, "=", 2);
    const char *name = parts[0] ? g_strstrip(parts[0]) : "";
    int id = hc_setting_find(name);

    for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++)
        if (g_str_equal(operand, verbs[i].word))
            return verbs[i].request;
    if (id < 0)
        hc_usage_error(command, "'%s' is neither a setting nor reset, pause or resume", operand);
    if (!can_show(id))
        hc_usage_error(command, "%s cannot be reached from outside its process", name);
    if (!parts[1])
        return (struct request){.action = SHOW, .id = id};
    if (!hc_panel_can_set(id))
        hc_usage_error(command, "%s is fixed while sampling", name);
    return (struct request){SET, id, hc_setting_from_flag(command, id, parts[1])};
}

static void show(const struct hc_remote *remote, enum hc_setting_id id)
{
    const struct hc_setting *setting = &hc_settings[id];
    double value = hc_remote_get(remote, id);

    if (setting->words && hc_setting_accepts(id, value))
        printf("%s=%s\n", setting->name, setting->words[(int)value]);
    else
        printf("%s=%.15g\n", setting->name, value);
}

static void carry_out(struct hc_remote *remote, struct request request)
{
    switch (request.action) {
    case SHOW:
        show(remote, request.id);
        break;
    case SET:
        hc_remote_set(remote, request.id, request.value);
        break;
    case RESET:
        hc_remote_reset(remote);
        break;
    }
}

static void warn_of_settings(const struct hc_remote *remote)
{
    double values[HC_NUMERIC_SETTINGS];

    for (int id = 0; id < HC_NUMERIC_SETTINGS; id++)
        values[id] = hc_remote_get(remote, id);

    const char *warning = hc_settings_warning(values);
    if (warning)
        hc_complain("%s", warning);
}

/* All are checked before any is carried out. With none given, everything is shown. */
static GArray *parse_requests(const char *command, char **operands)
{
    GArray *requests = g_array_new(FALSE, FALSE, sizeof(struct request));

    for (char **operand = operands; *operand; operand++) {
        struct request request = parse_request(command, *operand);

        g_array_append_val(requests, request);
    }
    if (requests->len > 0)
        return requests;
    for (int id = 0; id < HC_NUMERIC_SETTINGS; id++)
        if (can_show(id))
            g_array_append_vals(requests, &(struct request){.action = SHOW, .id = id}, 1);
    return requests;
}

static bool pauses_or_resumes(const GArray *requests)
{
    for (guint i = 0; i < requests->len; i++) {
        struct request request = g_array_index(requests, struct request, i);

        if (request.action == SET && request.id == HC_PAUSED)
            return true;
    }
    return false;
}

int hc_command_ctl(int argc, char **argv)
{
    bool is_for_one = false;
    const struct hc_option options[] = {
        {"only", "change that one process, and not its whole run", .present = &is_for_one,
         .heading = "Which processes"},
        {0},
    };
    const struct hc_usage usage = {
        .operands = "PID [NAME[=VALUE]...]",
        .description =
            "Show the settings of a profiled process of yours, or change them in every\n"
            "process of its run, those yet to start included. With no NAME, show them all.",
        .explain_operands = explain_names,
        .options = options,
    };
    char **operands = hc_options_parse(&usage, argc, argv);
    pid_t pid = operands[0] ? hc_pid_in(operands[0]) : 0;

    if (!pid)
        hc_usage_error(argv[0], "ctl needs a process id first");

    g_autoptr(GArray) requests = parse_requests(argv[0], operands + 1);
    g_autoptr(GError) error = NULL;
    struct hc_remote remote;
    if (!hc_remote_open(&remote, pid, &error)) {
        hc_complain("%s", error->message);
        return EXIT_FAILURE;
    }
    if (remote.channel.shared->control.profile_has_ended && pauses_or_resumes(requests)) {
        hc_complain("the profile of process %d has ended, as its duration is over", pid);
        hc_remote_close(&remote);
        return EXIT_FAILURE;
    }
    remote.changes_one_process = is_for_one;
    for (guint i = 0; i < requests->len; i++)
        carry_out(&remote, g_array_index(requests, struct request, i));
    warn_of_settings(&remote);
    hc_remote_close(&remote);
    return EXIT_SUCCESS;
}
