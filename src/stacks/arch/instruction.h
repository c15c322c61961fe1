/* instruction.h - what one instruction does to the stack, the general registers and control. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { HC_LONGEST_INSTRUCTION = 15, HC_NO_REGISTER = -1 };

/* "The operand" is `base` plus `number`. With no base, it is a value that cannot be known. */
enum hc_effect {
    HC_EFFECT_UNKNOWN, /* not an instruction, or one that cannot be followed */
    HC_EFFECT_NONE,
    HC_EFFECT_SET,   /* `subject` becomes the operand */
    HC_EFFECT_LOAD,  /* `subject` becomes the word at the operand */
    HC_EFFECT_STORE, /* the reverse */
    HC_EFFECT_PUSH,  /* of `subject`, if there is one */
    HC_EFFECT_POP,
    HC_EFFECT_LEAVE,
    HC_EFFECT_CALL, /* these three go `number` bytes past the instruction's end */
    HC_EFFECT_JUMP,
    HC_EFFECT_BRANCH,
    HC_EFFECT_IMPORTED_CALL, /* these two go through a pointer at a fixed place */
    HC_EFFECT_IMPORTED_JUMP,
    HC_EFFECT_COMPUTED_CALL,
    HC_EFFECT_COMPUTED_JUMP,
    HC_EFFECT_RETURN, /* and drops `number` more bytes */
    HC_EFFECT_SYSTEM_CALL,
    HC_EFFECT_TRAP,
};

/* Registers go by libunwind's numbers. */
struct hc_instruction {
    enum hc_effect effect;
    int length;
    int subject;
    int base;
    int32_t number;
};

/* Only x86-64 has a decoder. Elsewhere, every effect is unknown. */
struct hc_instruction hc_decode(const unsigned char *code, size_t size);

static inline bool hc_is_call(enum hc_effect effect)
{
    return effect == HC_EFFECT_CALL || effect == HC_EFFECT_IMPORTED_CALL ||
           effect == HC_EFFECT_COMPUTED_CALL;
}
