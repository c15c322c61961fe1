#include "cli/output_flag.h"

#include "cli/failure.h"
#include "views/export/destination.h"

#include <errno.h>
#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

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

bool hc_output_flag_is_standard(const char *output)
{
    struct stat file;

    return g_str_equal(output, "-") ||
           (fstat(STDOUT_FILENO, &file) == 0 && is_same_file(&file, output, STDOUT_FILENO));
}

void hc_output_flag_check(const char *command, const char *output, char *const *logs)
{
    struct stat file;

    if (!*output)
        hc_usage_error(command, "--output needs a file's name");
    if (!find_file(output, STDOUT_FILENO, &file) || !S_ISREG(file.st_mode))
        return;
    for (; *logs; logs++)
        if (is_same_file(&file, *logs, STDIN_FILENO))
            hc_usage_error(command, "the output would overwrite the log '%s'", *logs);
}

static void tell_of_failure(const char *output)
{
    hc_complain("cannot write %s: %s", output, g_strerror(errno));
}

FILE *hc_output_flag_open(const char *output)
{
    FILE *stream = hc_output_flag_is_standard(output) ? stdout : hc_destination_open(output);

    if (!stream)
        tell_of_failure(output);
    return stream;
}

bool hc_output_flag_close(FILE *stream, const char *output)
{
    if (stream == stdout || hc_destination_close(stream))
        return true;
    tell_of_failure(output);
    return false;
}
