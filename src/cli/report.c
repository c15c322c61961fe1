/* report.c - hotcharge report: the flat profile of one log or several. */
#include "cli/commands.h"

#include "cli/options.h"
#include "profile/load.h"
#include "views/report.h"

static size_t usual_rows(const struct hc_profile *profile)
{
    double rows_at_exit = profile->settings[HC_TOP];

    return (size_t)(rows_at_exit > 0 ? rows_at_exit : hc_settings[HC_TOP].initial);
}

int hc_command_report(int argc, char **argv)
{
    const char *top = NULL;
    bool json = false;
    const struct hc_option options[] = {
        {"top", "list N functions (default: as at exit; all in JSON)", .value_name = "N",
         .value = &top},
        {"json", "print JSON", .present = &json},
        {0},
    };
    const struct hc_usage usage = {
        .operands = "LOG...",
        .description =
            "Show where the CPU time went. Several logs are merged; - is standard input.\n\n"
            "  self     CPU time in the function itself\n"
            "  total    CPU time in it and in all that it calls\n"
            "  hot now  its share of the decaying charge at the end, not a CPU percentage\n"
            "  fired    when its trigger first fired, from the start of the run",
        .options = options,
    };
    char **logs = hc_options_parse(&usage, argc, argv);
    size_t rows = top ? (size_t)hc_setting_from_flag(argv[0], HC_TOP, top) : SIZE_MAX;

    if (!logs[0])
        hc_usage_error(argv[0], "report needs a log, such as hotcharge.jitlog");

    g_autoptr(GError) error = NULL;
    struct hc_profile *profile = hc_profile_load((const char *const *)logs, NULL, &error);
    if (!profile) {
        hc_complain("%s", error->message);
        return EXIT_FAILURE;
    }
    if (json)
        hc_report_print_json(profile, rows, stdout);
    else
        hc_report_print(profile, top ? rows : usual_rows(profile), stdout);
    hc_profile_free(profile);
    return EXIT_SUCCESS;
}
