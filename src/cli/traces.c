/* traces.c - hotcharge traces: the loops, bridges and aborts in a JIT's log. */
#include "cli/commands.h"

#include "cli/options.h"
#include "cli/progress.h"
#include "cli/values.h"
#include "views/traces/print.h"

#include <stdint.h>

enum { USUAL_ROWS = 50 };

static bool has_chosen_trace(const struct hc_traces *traces, const struct hc_trace_choice *choice)
{
    for (guint i = 0; i < traces->ranked->len; i++)
        if (hc_trace_is_chosen(traces->ranked->pdata[i], choice))
            return true;
    return false;
}

static int show(const char *path, const struct hc_trace_choice *choice, bool json)
{
    g_autoptr(GError) error = NULL;
    struct hc_traces *traces = hc_traces_load(path, choice->id, hc_progress_begin(), &error);
    int status = EXIT_FAILURE;

    hc_progress_end();
    if (!traces) {
        hc_complain("%s", error->message);
    } else if (choice->id && !has_chosen_trace(traces, choice)) {
        hc_complain("%s has no trace %" G_GUINT64_FORMAT "%s", traces->name, *choice->id,
                    traces->cut ? " before the point where it is cut" : "");
    } else {
        (json ? hc_traces_print_json : hc_traces_print)(traces, choice, stdout);
        status = EXIT_SUCCESS;
    }
    hc_traces_free(traces);
    return status;
}

int hc_command_traces(int argc, char **argv)
{
    const char *top = NULL;
    const char *trace = NULL;
    const char *stage = NULL;
    bool json = false;
    const struct hc_option options[] = {
        {"trace", "show the operations of this trace", .value_name = "ID", .value = &trace,
         .heading = "One trace"},
        {"stage", "show only this stage of it", HC_WORDS(hc_stage_names), .value = &stage},
        {"top", "list N traces (default: 50; all in JSON)", .value_name = "N", .value = &top,
         .heading = "Output"},
        {"json", "print JSON", .present = &json},
        {0},
    };
    const struct hc_usage usage = {
        .operands = "LOG",
        .description = "Rank the loops, bridges and aborts in a JIT's log; - is standard input.\n"
                       "PyPy writes one when run as: JITLOG=LOG pypy3 SCRIPT\n\n"
                       "  count       how often the trace was entered\n"
                       "  iterations  how often its busiest label was passed\n"
                       "  from        the trace whose failing guard leads here\n"
                       "  ops         operations after optimising; if aborted, as recorded\n"
                       "  bytes       machine code",
        .options = options,
    };
    char **logs = hc_options_parse(&usage, argc, argv);
    guint64 id = trace ? hc_count_from_flag(argv[0], "trace", trace, 0, G_MAXUINT64) : 0;
    struct hc_trace_choice choice = {
        .most_rows = json ? SIZE_MAX : USUAL_ROWS,
        .id = trace ? &id : NULL,
        .stage = stage ? hc_word_from_flag(argv[0], "stage", stage, hc_stage_names, HC_STAGES)
                       : HC_STAGES,
    };

    if (top)
        choice.most_rows = hc_count_from_flag(argv[0], "top", top, 0, G_MAXUINT64);
    if (stage && !trace)
        hc_usage_error(argv[0], "--stage needs --trace, to say whose operations to show");
    if (!logs[0])
        hc_usage_error(argv[0], "traces needs a log, such as JITLOG=FILE makes PyPy write");
    if (logs[1])
        hc_usage_error(argv[0], "traces takes one log; for one trace in it, use --trace ID");
    return show(logs[0], &choice, json);
}
