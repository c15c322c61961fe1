/* input.c - reads a log through zlib, which passes bytes that are not gzip through as they are. */
#include "jitlog/input.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { PIECE_BYTES = 1 << 16 };

/* Real logs unpack to about 5 times their size; the ratio refuses a bomb long before the cap. */
enum { MOST_UNPACKED_GIB = 4, MOST_RATIO = 100, ANY_RATIO_BELOW_BYTES = 64 << 20 };

static guint64 stored_size(const char *path)
{
    struct stat status;
    int result = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(path, &status);
    return result == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
}

static bool fail_with_errno(GError **error)
{
    g_set_error_literal(error, HC_LOG_ERROR, HC_LOG_ERROR_IO, g_strerror(errno));
    return false;
}

static bool check_unpacked(guint64 unpacked, guint64 size, GError **error)
{
    if (unpacked > (guint64)MOST_UNPACKED_GIB << 30 ||
        (size && unpacked > MAX(ANY_RATIO_BELOW_BYTES, size * MOST_RATIO))) {
        g_set_error(error, HC_LOG_ERROR, HC_LOG_ERROR_LIMIT,
                    "at byte offset %" G_GUINT64_FORMAT ": it unpacks past the limit of %d GiB, "
                    "or %d times its size; if you trust it, gunzip it first",
                    unpacked, MOST_UNPACKED_GIB, MOST_RATIO);
        return false;
    }
    return true;
}

static bool check_ending(gzFile file, guint64 unpacked, bool *cut, GError **error)
{
    int status = Z_OK;
    gzerror(file, &status);
    *cut = status == Z_BUF_ERROR;
    if (status == Z_OK || *cut)
        return true;
    if (status == Z_ERRNO)
        return fail_with_errno(error);
    g_set_error(error, HC_LOG_ERROR, HC_LOG_ERROR_DAMAGED,
                "damaged gzip data after byte offset %" G_GUINT64_FORMAT ": %s", unpacked,
                zError(status));
    return false;
}

bool hc_input_read(const char *path, hc_bytes_fn consume, void *context,
                   const struct hc_progress *progress, bool *cut, GError **error)
{
    gzFile file = strcmp(path, "-") == 0 ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path, "rbe");
    if (!file)
        return fail_with_errno(error);

    g_autofree guint8 *piece = g_malloc(PIECE_BYTES);
    guint64 size = stored_size(path);
    guint64 unpacked = 0;
    bool ok = true;
    for (int got; ok && (got = gzread(file, piece, PIECE_BYTES)) > 0;) {
        unpacked += got;
        ok = (gzdirect(file) || check_unpacked(unpacked, size, error)) &&
             consume(piece, got, context, error);
        if (progress)
            progress->report(path, size ? (guint64)gzoffset(file) : unpacked, size,
                             progress->context);
    }
    ok = ok && check_ending(file, unpacked, cut, error);
    gzclose(file);
    return ok;
}
