/* export.c - hotcharge export: a profile as a page, or in the format of another tool. */
#include "cli/commands.h"

#include "cli/logs.h"
#include "cli/output_flag.h"
#include "cli/values.h"
#include "views/export/destination.h"
#include "views/export/even_samples.h"
#include "views/export/formats.h"
#include "views/export/gzip.h"
#include "views/html/profile_page.h"
#include "views/shared/names.h"
#include "views/shared/summary.h"

#include <string.h>
#include <unistd.h>

struct format {
    const char *name;
    const char *suffix; /* of a file's name that implies the format */
    void (*write)(const struct hc_profile *profile, FILE *stream); /* NULL for the page */
    bool suits_terminal;
    bool shows_unseen_time;
    bool has_timeline;
    bool has_addresses;
    bool is_for_people;
    bool may_be_gzipped;    /* if the file's name ends in .gz */
    bool needs_wait_frames; /* it has no other place for a wait's kind */
};

static const struct format formats[] = {
    {"folded", ".folded", hc_export_folded, .suits_terminal = true, .needs_wait_frames = true},
    {"pprof", ".pb.gz", hc_export_pprof, .has_addresses = true},
    {"flamegraph", ".html", NULL, .shows_unseen_time = true, .has_timeline = true,
     .is_for_people = true},
    {"perf-script", ".perf", hc_export_perf_script, .suits_terminal = true, .has_timeline = true,
     .may_be_gzipped = true, .needs_wait_frames = true},
    {"warm", ".warm", hc_export_warm, .suits_terminal = true},
};

static bool is_implied(const struct format *format, const char *output)
{
    g_autofree char *gzipped = g_strconcat(format->suffix, ".gz", NULL);

    return hc_destination_has_suffix(output, format->suffix) ||
           (format->may_be_gzipped && hc_destination_has_suffix(output, gzipped));
}

static const char *format_names[G_N_ELEMENTS(formats)];

static void fill_format_names(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        format_names[i] = formats[i].name;
}

static const struct format *format_of(const char *command, const char *name, const char *output)
{
    if (name)
        return &formats[hc_word_from_flag(command, "format", name, format_names,
                                          G_N_ELEMENTS(formats))];
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (is_implied(&formats[i], output))
            return &formats[i];
    hc_usage_error(command,
                   "export needs a --format (folded, pprof, flamegraph, perf-script or warm), or "
                   "an --output that ends in .folded, .pb.gz, .html, .perf or .warm");
}

/* The other formats need only the page's profile. */
static bool write_output(const struct format *format, const struct hc_profile_page *page,
                         const char *output)
{
    FILE *stream = hc_output_flag_open(output);

    if (!stream)
        return false;
    if (format->may_be_gzipped && hc_destination_has_suffix(output, ".gz")) {
        FILE *plain = hc_gzip_open(stream);

        format->write(page->profile, plain);
        fclose(plain);
    } else if (format->write) {
        format->write(page->profile, stream);
    } else {
        hc_profile_page_print(page, stream);
    }
    return hc_output_flag_close(stream, output);
}

static void tell_of_unseen_time(const struct format *format, const struct hc_profile *profile)
{
    struct hc_summary summary = hc_summary_of(profile);

    if (summary.unseen_seconds > 0 && !format->shows_unseen_time)
        hc_complain("the %s export leaves out %.2f s of unseen CPU time (%.0f%% of the run), which "
                    "no sample saw; 'hotcharge report' gives the likely cause",
                    format->name, summary.unseen_seconds,
                    100 * hc_summary_fraction(&summary, summary.unseen_seconds));
}

static void tell_of_longer_period(const struct hc_window *sum)
{
    guint64 period_us = hc_even_period_us(sum);
    guint64 usual_us = hc_usual_period_us(sum);

    if (period_us > usual_us)
        hc_complain("to keep the export small, each sample stands for %g ms and not %g ms; for "
                    "more detail, select less with --thread, --from or --to",
                    (double)period_us / 1000, (double)usual_us / 1000);
}

/* People pass pages on, and must know what is in them. */
static void tell_of_sources(const struct hc_page_sources *sources)
{
    guint left_out = g_hash_table_size(sources->problems);

    if (g_hash_table_size(sources->included) > 0) {
        g_autofree char *paths = hc_names_list(sources->included);

        hc_complain("the page holds source text from %s; --no-source leaves it out", paths);
    }
    if (left_out > 0) {
        g_autoptr(GList) problems =
            g_list_sort(g_hash_table_get_keys(sources->problems), (GCompareFunc)strcmp);

        hc_complain("the page lacks the text of %u source file%s: %s", left_out,
                    left_out == 1 ? "" : "s, such as this", (char *)problems->data);
    }
}

static bool narrow(const char *command, const struct format *format, struct hc_profile *profile,
                   const struct hc_selection_flags *selection)
{
    if (!hc_logs_narrow(command, profile, selection))
        return false;
    hc_logs_print_notices(profile);
    tell_of_unseen_time(format, profile);
    if (format->write == hc_export_perf_script)
        tell_of_longer_period(&profile->sum);
    if (profile->sum.sampled.count == 0)
        hc_complain("there are no samples to export");
    if (format->needs_wait_frames)
        hc_add_wait_frames(profile);
    return true;
}

/* The page narrows the profile itself, once for each of its switches. */
static bool try_narrowing(const char *command, const struct format *format,
                          const struct hc_profile *profile,
                          const struct hc_selection_flags *selection)
{
    struct hc_profile copy = hc_profile_copy(profile);
    bool is_narrowed = narrow(command, format, &copy, selection);

    hc_window_clear(&copy.sum);
    return is_narrowed;
}

static bool narrow_for_page(struct hc_profile *copy, struct hc_lens lens, const void *filters)
{
    struct hc_selection selection = *(const struct hc_selection *)filters;

    selection.lens = lens;
    return hc_selection_apply(&selection, copy, NULL);
}

int hc_command_export(int argc, char **argv)
{
    const char *format_name = NULL;
    const char *output = "-";
    struct hc_selection_flags selection = {0};
    g_autoptr(GHashTable) included = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) problems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct hc_page_sources sources = {.included = included, .problems = problems};
    bool no_source = false;
    const struct hc_option options[] = {
        {"format", "write this format", HC_WORDS(format_names), .value = &format_name,
         .heading = "Output"},
        {"output", "write to FILE (default: standard output)", 'o', .value_name = "FILE",
         .value = &output},
        {"source-dir", "look here first, for sources that have moved", .value_name = "DIR",
         .value = &sources.folder, .heading = "For the page"},
        {"no-source", "leave out the text of source lines", .present = &no_source},
        HC_SELECTION_OPTIONS(&selection),
        {0},
    };
    const struct hc_usage usage = {
        .operands = "LOG...",
        .description =
            "Write a profile for another tool. Several logs are merged; - is standard input.\n"
            "Without --format, the end of FILE's name chooses the format.\n\n"
            "  folded      .folded  a line for each stack: outermost;...;innermost COUNT\n"
            "  pprof       .pb.gz   for go tool pprof\n"
            "  flamegraph  .html    a page with a flame graph and a timeline, for a browser\n"
            "  perf-script .perf    for speedscope, Perfetto and the Firefox Profiler;\n"
            "                       .perf.gz is gzipped\n"
            "  warm        .warm    the functions whose compiles paid off, for a warm start",
        .options = options,
    };

    fill_format_names();

    char **logs = hc_options_parse(&usage, argc, argv);
    const struct format *format = format_of(argv[0], format_name, output);

    if (hc_output_flag_is_standard(output) && !format->suits_terminal && isatty(STDOUT_FILENO))
        hc_usage_error(argv[0], "%s is not for a terminal; add -o profile%s", format->name,
                       format->suffix);
    if (format->write == hc_export_warm &&
        hc_lens_from_flags(argv[0], &selection.lens).time != HC_TIME_CPU)
        hc_usage_error(argv[0], "a warm start goes by CPU time, so leave out --time");
    hc_check_folder_flag(argv[0], "source-dir", sources.folder);
    hc_output_flag_check(argv[0], output, logs);
    selection.needs_sample_times = format->has_timeline || format->has_addresses;
    selection.is_for_tools = !format->is_for_people;

    struct hc_profile *profile = hc_logs_read(argv[0], logs, &selection);
    struct hc_selection filters = hc_selection_from_flags(argv[0], &selection);
    struct hc_profile_page page = {
        .profile = profile,
        .opening = filters.lens,
        .from_ns = filters.from_ns,
        .to_ns = filters.to_ns,
        .sources = no_source ? NULL : &sources,
        .narrow = narrow_for_page,
        .filters = &filters,
    };
    bool ok = profile && (format->write ? narrow(argv[0], format, profile, &selection)
                                        : try_narrowing(argv[0], format, profile, &selection));

    ok = ok && write_output(format, &page, output);
    if (ok)
        tell_of_sources(&sources);
    hc_profile_free(profile);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
