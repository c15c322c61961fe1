/* text.c - any text, as a warm list, as a perf map, and as a request to `serve`. */
#include "collector/naming/perf_map_ranges.h"
#include "fuzz/fuzz.h"
#include "target/session/warm_list.h"
#include "views/serve/request.h"

FUZZ_TARGET(warm_list)
{
    struct hc_warm_list list = {0};
    int error = hc_warm_list_parse(&list, text_of(input));

    for (size_t i = 0; !error && i < list.count; i++) {
        const struct hc_warm_entry *entry = &list.entries[i];

        g_assert(hc_warm_list_find(&list, entry->name, entry->file, entry->line));
    }
    hc_warm_list_free(&list);
}

FUZZ_TARGET(perf_map)
{
    g_autofree char *text = text_of(input);
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    struct hc_perf_map_ranges *ranges = hc_perf_map_ranges_new();
    struct hc_catalog *catalog = hc_catalog_new();
    struct hc_perf_map_entry entry;

    for (char **line = lines; *line; line++) {
        if (!hc_perf_map_entry_parse(*line, &entry) || !hc_perf_map_ranges_add(ranges, &entry))
            continue;
        hc_perf_map_ranges_find(ranges, catalog, entry.start);
        hc_perf_map_ranges_find(ranges, catalog, entry.end);
    }
    hc_perf_map_ranges_free(ranges);
    hc_catalog_free(catalog);
}

/* Stands in for libmicrohttpd's parser: the connection is lines of the form NAME=VALUE. */
static const char *value_in_lines(struct MHD_Connection *connection,
                                  enum MHD_ValueKind kind G_GNUC_UNUSED, const char *name)
{
    return g_environ_getenv((char **)connection, name);
}

/* The first two lines are the method and the path. */
FUZZ_TARGET(request)
{
    g_autofree char *text = text_of(input);
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);

    if (!hc_mhd.run)
        g_assert(hc_mhd_load(NULL));
    hc_mhd.lookup_connection_value = value_in_lines;
    if (g_strv_length(lines) < 2)
        return;

    struct hc_request request = hc_request_read((void *)(lines + 2), lines[0], lines[1], "secret");
    g_assert(request.kind == HC_ANSWERED || strstr(text, "secret"));
    hc_reply_clear(&request.reply);
}
