/* logs.c - any bytes, as a profile with its report, and as traces. */
#include "fuzz/fuzz.h"
#include "model/profile/load.h"
#include "views/report/report.h"
#include "views/traces/print.h"

enum { ROWS = 20 };

static void read_as_profile(const char *path)
{
    g_autoptr(GError) error = NULL;
    struct hc_profile *profile = hc_profile_load((const char *[]){path, NULL}, NULL, &error);
    struct output output;

    g_assert(!profile != !error);
    if (!profile)
        return;
    hc_report_print(profile, ROWS, open_output(&output));
    check_output(&output, PLAIN_TEXT);
    hc_report_print_json(profile, ROWS, open_output(&output));
    check_output(&output, JSON);
    hc_profile_free(profile);
}

static void read_as_traces(const char *path, const guint64 *id)
{
    g_autoptr(GError) error = NULL;
    struct hc_traces *traces = hc_traces_load(path, id, NULL, &error);
    struct hc_trace_choice choice = {ROWS, id, HC_STAGES};
    struct output output;

    g_assert(!traces != !error);
    if (!traces)
        return;
    hc_traces_print(traces, &choice, open_output(&output));
    check_output(&output, PLAIN_TEXT);
    hc_traces_print_json(traces, &choice, open_output(&output));
    check_output(&output, JSON);
    hc_traces_free(traces);
}

FUZZ_TARGET(logs)
{
    const char *path = file_of(input);
    guint64 id = input.size % 4; /* 0 asks for the list */

    read_as_profile(path);
    read_as_traces(path, id ? &id : NULL);
}
