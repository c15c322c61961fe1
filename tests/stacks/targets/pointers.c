/* pointers.c - a library with more relocations than one packed entry holds, and gaps among them. */
#include <stdlib.h>

enum { PAIRS = 100 };

static int one = 1;
static int zeroed;

static volatile struct {
    const int *pointer;
    long number;
} pairs[PAIRS] = {[0 ... PAIRS - 1] = {&one, 2}};

long sum(void)
{
    long total = zeroed++;

    for (int i = 0; i < PAIRS; i++)
        total += *pairs[i].pointer + pairs[i].number;
    return total + rand();
}
