#include "views/export/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

static char *final_path;
static char *draft_path; /* NULL if there is no draft */

static void remove_draft_and_die(int signal_number)
{
    unlink(draft_path);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void handle_interruptions(sighandler_t handler)
{
    static const int interruptions[] = {SIGHUP, SIGINT, SIGTERM};

    for (size_t i = 0; i < G_N_ELEMENTS(interruptions); i++)
        if (signal(interruptions[i], handler) == SIG_IGN)
            signal(interruptions[i], SIG_IGN);
}

/* Where a chain of symbolic links leads, even if there is no file there yet. */
static char *follow_links(const char *start)
{
    char *path = g_strdup(start);

    for (int links = 0; links < MOST_LINKS; links++) {
        g_autofree char *target = g_file_read_link(path, NULL);
        g_autofree char *folder = g_path_get_dirname(path);

        if (!target)
            break;
        g_free(path);
        path = g_build_filename(g_path_is_absolute(target) ? "" : folder, target, NULL);
    }
    return path;
}

static FILE *open_draft(const char *path, const struct stat *old)
{
    final_path = follow_links(path);

    g_autofree char *folder = g_path_get_dirname(final_path);
    draft_path = g_build_filename(folder, ".hotcharge-XXXXXX", NULL);

    int descriptor = g_mkstemp_full(draft_path, O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return NULL;
    handle_interruptions(remove_draft_and_die);
    if (old)
        fchmod(descriptor, old->st_mode & ACCESSPERMS);
    return fdopen(descriptor, "w");
}

bool hc_destination_has_suffix(const char *path, const char *suffix)
{
    g_autofree char *lower_case = g_ascii_strdown(path, -1);

    return g_str_has_suffix(lower_case, suffix);
}

FILE *hc_destination_open(const char *path)
{
    struct stat old;

    /* A limit on the size of files is then an error like any other. */
    signal(SIGXFSZ, SIG_IGN);
    if (stat(path, &old) != 0)
        return errno == ENOENT ? open_draft(path, NULL) : NULL;
    /* A file with no name left, reached through /dev/fd, has no place to be renamed to. */
    if (!S_ISREG(old.st_mode) || old.st_nlink == 0)
        return fopen(path, "we");
    return access(path, W_OK) == 0 ? open_draft(path, &old) : NULL;
}

bool hc_destination_close(FILE *stream)
{
    int cause = 0;

    if (fflush(stream) != 0 || ferror(stream))
        cause = errno ? errno : EIO;
    if (fclose(stream) != 0 && !cause)
        cause = errno;
    if (draft_path) {
        if (!cause && rename(draft_path, final_path) != 0)
            cause = errno;
        if (cause)
            unlink(draft_path);
        handle_interruptions(SIG_DFL);
        g_clear_pointer(&draft_path, g_free);
        g_clear_pointer(&final_path, g_free);
    }
    errno = cause;
    return !cause;
}
