/* disassembly.h - a function's sampled instructions, with their source and those around them. */
#pragma once

#include "views/annotate/listings.h"
#include "views/assembly/instructions.h"

struct hc_listed_instruction {
    const struct hc_timed_instruction *instruction;
    char *target_name;             /* of a call, or a jump out of this code; or NULL */
    struct hc_source_line own;     /* the line in the function itself */
    struct hc_source_line inlined; /* the innermost line, if the instruction was inlined there */
    const char *source_text;       /* of `own`, or NULL */
    bool follows_gap;
};

struct hc_code_listing {
    const struct hc_sampled_code *code;
    const char *path;     /* of the binary; "" for a compile */
    GArray *instructions; /* all of them; NULL if the code is refused */
    GArray *rows;         /* struct hc_listed_instruction */
    GPtrArray *notes;     /* the first says why, if it is refused */
};

struct hc_disassembly {
    GArray *listings; /* struct hc_code_listing, the busiest first */
    GPtrArray *notes; /* on the time that is in none of them */
    struct hc_weight unlisted;

    /* What those point into. */
    struct hc_code_samples samples;
    struct hc_symbols *symbols;
    GHashTable *imports; /* by binary */
    GHashTable *sources;
};

/* `binary_path` is where the file is now, or NULL. Fails if there is nothing to show. */
struct hc_disassembly *hc_disassembly_new(const struct hc_profile *profile,
                                          const struct hc_annotation *annotation,
                                          const char *binary_path, GError **error);
void hc_disassembly_free(struct hc_disassembly *disassembly);
