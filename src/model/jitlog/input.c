#include "model/jitlog/input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIECE_BYTES = 1 << 16 };

static bool is_stdin(const char *path)
{
    return strcmp(path, "-") == 0;
}

const char *hc_input_name(const char *path)
{
    return is_stdin(path) ? "standard input" : path;
}

static bool fail_with_errno(GError **error)
{
    g_set_error_literal(error, HC_LOG_ERROR, HC_LOG_ERROR_IO, g_strerror(errno));
    return false;
}

bool hc_input_has_writer(int file)
{
    if (flock(file, LOCK_SH | LOCK_NB) < 0)
        return errno == EWOULDBLOCK;
    flock(file, LOCK_UN);
    return false;
}

bool hc_input_read(const char *path, hc_bytes_fn consume, void *context,
                   const struct hc_progress *progress, struct hc_input_ending *ending,
                   GError **error)
{
    int file = is_stdin(path) ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return fail_with_errno(error);

    struct stat status;
    guint64 size = fstat(file, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
    struct hc_unpacker *unpacker = hc_unpacker_new(false);
    guint8 piece[PIECE_BYTES];
    guint64 done = 0;
    bool ok = true;

    ending->has_writer = hc_input_has_writer(file);
    for (ssize_t got; ok && (got = TEMP_FAILURE_RETRY(read(file, piece, sizeof piece))) != 0;) {
        ok = got < 0 ? fail_with_errno(error)
                     : hc_unpacker_feed(unpacker, piece, got, consume, context, error);
        done += got;
        if (ok && progress)
            progress->report(path, done, size, progress->context);
    }
    if (ok && ending->has_writer && done == 0) {
        g_set_error_literal(error, HC_LOG_ERROR, HC_LOG_ERROR_EMPTY,
                            "its run has only just begun, and has written nothing yet");
        ok = false;
    }
    ending->is_cut = hc_unpacker_is_cut(unpacker);
    hc_unpacker_free(unpacker);
    close(file);
    return ok;
}
