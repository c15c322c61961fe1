/* input.h - the bytes of a log, from a file, a pipe or stdin, unpacked if they are gzip. */
#pragma once

#include "model/jitlog/unpacker.h"

/* `done` counts bytes towards `size`, which is 0 for a pipe. */
struct hc_progress {
    void (*report)(const char *path, guint64 done, guint64 size, void *context);
    void *context;
};

/* What messages call `path`. */
const char *hc_input_name(const char *path);

/* Whether a collector is writing the file, as its lock shows. */
bool hc_input_has_writer(int file);

struct hc_input_ending {
    bool is_cut;     /* a gzip stream stops short of its end */
    bool has_writer; /* when the reading began; so a log that lacks its end has lost nothing */
};

/*
 * Hands all of `path` ("-" is stdin) to `consume`, a piece at a time, until that fails. `progress`
 * may be NULL.
 */
bool hc_input_read(const char *path, hc_bytes_fn consume, void *context,
                   const struct hc_progress *progress, struct hc_input_ending *ending,
                   GError **error);
