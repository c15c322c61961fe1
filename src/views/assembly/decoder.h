/* decoder.h - turns machine code of x86-64 or aarch64 into text, on either processor. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum hc_control_flow {
    HC_CONTROL_NEXT,
    HC_CONTROL_JUMP,
    HC_CONTROL_CALL,
    HC_CONTROL_RETURN,
    HC_CONTROL_FLOWS
};

struct hc_decoded {
    guint size; /* at least 1 */
    char *text; /* the caller's to free */
    enum hc_control_flow flow;
    guint64 target; /* of a direct jump or call; otherwise 0 */
    bool is_unknown;
};

struct hc_decoder;

/* `machine` is ELF's number for the processor. */
struct hc_decoder *hc_decoder_new(guint16 machine, GError **error);
void hc_decoder_free(struct hc_decoder *decoder);

/* The first instruction of `size` bytes, which is not 0. An unknown one is given as its bytes. */
struct hc_decoded hc_decoder_read(struct hc_decoder *decoder, const guint8 *code, size_t size,
                                  guint64 address);
