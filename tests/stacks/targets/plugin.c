/* plugin.c - built twice, to the same size, but with another name and another frame. */
#include "support/target.h"

#ifndef FRAME_BYTES
#define FRAME_BYTES 1000
#endif

/* Exported, because a deleted file leaves only its dynamic symbols to a user with no privilege. */
KEEP void in_first(double ms)
{
    char frame[FRAME_BYTES];

    __asm__ volatile("" : : "r"(frame) : "memory");
    burn(ms);
}

void (*const entry)(double ms) = in_first;
