/* instructions.h - all the instructions of a piece of sampled code, each with its time. */
#pragma once

#include "collector/symbols/symbols.h"
#include "views/assembly/decoder.h"
#include "views/assembly/sampled_code.h"

struct hc_timed_instruction {
    guint64 address;
    struct hc_decoded decoded;
    struct hc_weight weight;
    bool is_target;    /* of a jump in this code */
    bool jumps_inside; /* to one of these instructions */
};

/* A new array, by address. `binary` holds native code, and is NULL for a compile. */
GArray *hc_instructions_of(const struct hc_sampled_code *code, struct hc_binary *binary,
                           GError **error);

static inline struct hc_timed_instruction *hc_instruction_at(const GArray *all, guint index)
{
    return &g_array_index(all, struct hc_timed_instruction, index);
}
