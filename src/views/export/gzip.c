#include "views/export/gzip.h"

#include <glib.h>
#define ZLIB_CONST
#include <zlib.h>

enum { CHUNK_BYTES = 1 << 16, GZIP_WINDOW_BITS = MAX_WBITS + 16, USUAL_MEMORY_LEVEL = 8 };

struct compressor {
    FILE *stream;
    z_stream gzip;
    Bytef chunk[CHUNK_BYTES];
};

static void compress_input(struct compressor *compressor, int flush)
{
    do {
        compressor->gzip.next_out = compressor->chunk;
        compressor->gzip.avail_out = CHUNK_BYTES;
        deflate(&compressor->gzip, flush);
        fwrite(compressor->chunk, 1, CHUNK_BYTES - compressor->gzip.avail_out, compressor->stream);
    } while (compressor->gzip.avail_out == 0);
}

static ssize_t write_bytes(void *cookie, const char *bytes, size_t size)
{
    struct compressor *compressor = cookie;

    compressor->gzip.next_in = (const Bytef *)bytes;
    compressor->gzip.avail_in = size;
    compress_input(compressor, Z_NO_FLUSH);
    return ferror(compressor->stream) ? 0 : (ssize_t)size;
}

static int finish(void *cookie)
{
    struct compressor *compressor = cookie;

    compress_input(compressor, Z_FINISH);
    deflateEnd(&compressor->gzip);
    g_free(compressor);
    return 0;
}

FILE *hc_gzip_open(FILE *stream)
{
    struct compressor *compressor = g_new0(struct compressor, 1);
    FILE *plain = fopencookie(compressor, "w",
                              (cookie_io_functions_t){.write = write_bytes, .close = finish});

    compressor->stream = stream;
    if (!plain || deflateInit2(&compressor->gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED,
                               GZIP_WINDOW_BITS, USUAL_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        g_error("out of memory");
    return plain;
}
