/* tail.h - the bytes of a log as they come, unpacked if they are gzip, without ever waiting. */
#pragma once

#include "model/jitlog/input.h"

enum hc_flow {
    HC_FLOW_MORE, /* some came, and more may be ready */
    HC_FLOW_DRY,  /* none for now */
    HC_FLOW_OVER, /* a pipe has closed, or a file has been left by its writer */
    HC_FLOW_FAILED,
};

struct hc_tail;

/* "-" is stdin. A FIFO needs no writer yet. */
struct hc_tail *hc_tail_open(const char *path, GError **error);

/* Takes over the descriptor. */
struct hc_tail *hc_tail_new(int fd);
void hc_tail_free(struct hc_tail *tail);

enum hc_flow hc_tail_read(struct hc_tail *tail, hc_bytes_fn consume, void *context, GError **error);

/* What to poll for more; -1 for a file, which must be tried again after a while. */
int hc_tail_descriptor(const struct hc_tail *tail);

/* Whether it is a file that a run is writing. */
bool hc_tail_is_growing(const struct hc_tail *tail);

/* Whether it is a file that has shrunk, or that has changed since it was read to its end. */
bool hc_tail_has_shrunk(const struct hc_tail *tail);
bool hc_tail_has_changed(const struct hc_tail *tail);

/* Only a file can start again. */
bool hc_tail_rewind(struct hc_tail *tail);
