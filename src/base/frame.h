/* frame.h - a sampled stack, as the unwinder, the ledger and the collector all see it. */
#pragma once

#include <stdint.h>

/* A deeper stack keeps this many innermost frames, and is marked cut. */
enum { HC_MOST_FRAMES = 1024 };

enum hc_frame_kind {
    HC_FRAME_NATIVE,     /* `address` is inside the running instruction, or inside the call */
    HC_FRAME_REGISTERED, /* `address` is the hotcharge_code */
    HC_FRAME_COMPILED,   /* `address` is the hotcharge_compile; it charges the object compiled */
    HC_FRAME_OUTSIDE,    /* alone on its stack: guest frames were wanted, and there was none */
    HC_FRAME_COMPILER,   /* alone on its stack: in a callback or a compile attempt */
    HC_FRAME_PYTHON,     /* `address` is the code object, and `size` a stamp of its name and file */
    HC_FRAME_KINDS,
};

struct hc_frame {
    uint64_t address;
    /* For a Python frame, `module` is the library's own: see target/triggers/scripts.h. */
    uint32_t module; /* a stamp of the file and its place in memory; 0 for code in no file */
    uint32_t offset; /* native: bytes into the function's range; otherwise the line, or 0 */
    uint32_t size;   /* of that range; 0 for code with neither unwind data nor a symbol */
    uint32_t kind;
};

/* In place of a size, an HC_FRAME_COMPILED has 1 + how far into its code it is; 0 if unknown. */
static inline struct hc_frame hc_compiled_frame(uint64_t compile, uint64_t offset)
{
    return (struct hc_frame){.address = compile,
                             .size = offset < UINT32_MAX ? (uint32_t)offset + 1 : 0,
                             .kind = HC_FRAME_COMPILED};
}

/* Names the function of an HC_FRAME_PYTHON, even once its address has been used again. */
static inline uint64_t hc_python_code_id(const struct hc_frame *frame)
{
    return frame->address * 0x9e3779b97f4a7c15 + frame->size;
}

enum hc_stack_end {
    HC_STACK_WHOLE,
    HC_STACK_TOO_DEEP,
    HC_STACK_BROKEN, /* unwind data was missing or wrong */
    HC_STACK_ENDS,
};
