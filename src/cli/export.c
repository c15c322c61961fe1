/* export.c - hotcharge export: a profile as folded stacks, pprof, a flame graph or a warm list. */
#include "cli/commands.h"

#include "cli/logs.h"
#include "cli/values.h"
#include "views/export/destination.h"
#include "views/export/formats.h"
#include "views/shared/summary.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define FORMAT_NAMES "folded, pprof, flamegraph or warm"

struct format {
    const char *name;
    const char *suffix; /* of a file's name that implies the format */
    void (*write)(const struct hc_profile *profile, FILE *stream);
    bool suits_terminal;
    bool shows_unseen_time;
    bool has_timeline;
    bool has_addresses;
    bool is_for_people;
    bool needs_wait_frames; /* it has no other place for a wait's kind */
};

static const struct format formats[] = {
    {"folded", ".folded", hc_export_folded, .suits_terminal = true, .needs_wait_frames = true},
    {"pprof", ".pb.gz", hc_export_pprof, .has_addresses = true},
    {"flamegraph", ".html", hc_export_flamegraph, .shows_unseen_time = true, .has_timeline = true,
     .is_for_people = true, .needs_wait_frames = true},
    {"warm", ".warm", hc_export_warm, .suits_terminal = true},
};

static const struct format *format_of(const char *command, const char *name, const char *output)
{
    g_autofree char *lower_case = g_ascii_strdown(output, -1);
    const char *names[G_N_ELEMENTS(formats)];

    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        names[i] = formats[i].name;
        if (!name && g_str_has_suffix(lower_case, formats[i].suffix))
            return &formats[i];
    }
    if (name)
        return &formats[hc_word_from_flag(command, "format", name, names, G_N_ELEMENTS(names))];
    hc_usage_error(command, "export needs a --format (" FORMAT_NAMES "), or an --output that ends "
                            "in .folded, .pb.gz, .html or .warm");
}

/* "-" stands for the descriptor `standard`. */
static bool find_file(const char *path, int standard, struct stat *file)
{
    return (g_str_equal(path, "-") ? fstat(standard, file) : stat(path, file)) == 0;
}

static bool is_same_file(const struct stat *file, const char *path, int standard)
{
    struct stat other;

    return find_file(path, standard, &other) && other.st_dev == file->st_dev &&
           other.st_ino == file->st_ino;
}

static void refuse_to_overwrite(const char *command, const char *output, char *const *logs)
{
    struct stat file;

    if (!find_file(output, STDOUT_FILENO, &file) || !S_ISREG(file.st_mode))
        return;
    for (; *logs; logs++)
        if (is_same_file(&file, *logs, STDIN_FILENO))
            hc_usage_error(command, "the output would overwrite the log '%s'", *logs);
}

/* /dev/stdout too, so that a file that the shell opened is written to and not replaced. */
static bool is_standard_output(const char *output)
{
    struct stat file;

    return g_str_equal(output, "-") ||
           (fstat(STDOUT_FILENO, &file) == 0 && is_same_file(&file, output, STDOUT_FILENO));
}

static bool write_file(const struct format *format, const struct hc_profile *profile,
                       const char *path)
{
    FILE *stream = hc_destination_open(path);

    if (stream)
        format->write(profile, stream);
    if (stream && hc_destination_close(stream))
        return true;
    hc_complain("cannot write %s: %s", path, g_strerror(errno));
    return false;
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

int hc_command_export(int argc, char **argv)
{
    const char *format_name = NULL;
    const char *output = "-";
    struct hc_selection_flags selection = {0};
    const struct hc_option options[] = {
        {"format", FORMAT_NAMES, .value_name = "NAME", .value = &format_name},
        {"output", "write to FILE (default: standard output)", 'o', .value_name = "FILE",
         .value = &output},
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
            "  warm        .warm    the functions whose compiles paid off, for a warm start",
        .options = options,
    };
    char **logs = hc_options_parse(&usage, argc, argv);
    const struct format *format = format_of(argv[0], format_name, output);
    bool to_stdout = is_standard_output(output);

    if (!*output)
        hc_usage_error(argv[0], "--output needs a file's name");
    if (to_stdout && !format->suits_terminal && isatty(STDOUT_FILENO))
        hc_usage_error(argv[0], "%s is not for a terminal; add -o profile%s", format->name,
                       format->suffix);
    if (format->write == hc_export_warm &&
        hc_lens_from_flags(argv[0], &selection.lens).time != HC_TIME_CPU)
        hc_usage_error(argv[0], "a warm start goes by CPU time, so leave out --time");
    refuse_to_overwrite(argv[0], output, logs);
    selection.needs_sample_times = format->has_timeline || format->has_addresses;
    selection.is_for_tools = !format->is_for_people;

    struct hc_profile *profile = hc_logs_load(argv[0], logs, &selection);
    if (!profile)
        return EXIT_FAILURE;
    hc_logs_print_notices(profile);
    tell_of_unseen_time(format, profile);
    if (profile->sum.sampled.count == 0)
        hc_complain("there are no samples to export");

    if (format->needs_wait_frames)
        hc_add_wait_frames(profile);

    bool written = true;
    if (to_stdout)
        format->write(profile, stdout);
    else
        written = write_file(format, profile, output);
    hc_profile_free(profile);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}
