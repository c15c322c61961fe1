#include "cli/failure.h"

#include "views/display/text.h"

#include <errno.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>

static void complain(const char *format, va_list arguments)
{
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    g_autofree char *harmless = hc_text_harmless(message);

    fprintf(stderr, "hotcharge: %s\n", harmless);
}

void hc_complain(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
}

void hc_usage_error(const char *command, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    fprintf(stderr, "Try 'hotcharge %s%s--help'.\n", command ? command : "", command ? " " : "");
    exit(HC_EXIT_USAGE);
}

void hc_flush_or_exit(int status)
{
    if (fflush(stdout) != 0 || ferror(stdout)) {
        hc_complain("cannot write to standard output: %s", strerror(errno));
        exit(status);
    }
}

void hc_exit(int status)
{
    hc_flush_or_exit(EXIT_FAILURE);
    exit(status);
}
