/* logs.c - a libFuzzer target: any bytes, as a profile with its report, and as traces. */
#include "model/profile/load.h"
#include "views/report/report.h"
#include "views/traces/print.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include <jansson.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

enum { ROWS = 20 };

struct output {
    FILE *stream;
    char *text;
    size_t size;
};

static FILE *open_output(struct output *output)
{
    output->stream = open_memstream(&output->text, &output->size);
    return output->stream;
}

/* Whatever the log held, the output is UTF-8 that cannot drive a terminal, and JSON parses. */
static void check_output(struct output *output, bool is_json)
{
    fclose(output->stream);
    g_assert(g_utf8_validate_len(output->text, output->size, NULL));
    for (size_t i = 0; i < output->size; i++)
        g_assert((guchar)output->text[i] >= ' ' || output->text[i] == '\n');
    if (is_json) {
        json_t *json = json_loadb(output->text, output->size, 0, NULL);

        g_assert(json);
        json_decref(json);
    }
    free(output->text);
}

static void read_as_profile(const char *path)
{
    g_autoptr(GError) error = NULL;
    struct hc_profile *profile = hc_profile_load((const char *[]){path, NULL}, NULL, &error);
    struct output output;

    g_assert(!profile != !error);
    if (!profile)
        return;
    hc_report_print(profile, ROWS, open_output(&output));
    check_output(&output, false);
    hc_report_print_json(profile, ROWS, open_output(&output));
    check_output(&output, true);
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
    check_output(&output, false);
    hc_traces_print_json(traces, &choice, open_output(&output));
    check_output(&output, true);
    hc_traces_free(traces);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    int file = memfd_create("log", 0);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);
    guint64 id = size % 4; /* 0 asks for the list */

    if (write(file, bytes, size) != (ssize_t)size)
        g_error("cannot write the log");
    read_as_profile(path);
    read_as_traces(path, id ? &id : NULL);
    close(file);
    return 0;
}
