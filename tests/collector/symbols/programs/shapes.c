/* Code in the shapes that compilers and assemblers give it. Tests find lines by their comments. */
#include <stdlib.h>

volatile int sink;

static inline __attribute__((always_inline)) void inner(void)
{
    sink = 1; /* in inner */
}

static inline __attribute__((always_inline)) void middle(void)
{
    inner(); /* in middle */
}

void outer(void) /* outer is defined */
{
    middle(); /* in outer */
}

extern void __outer(void) __attribute__((alias("outer")));

static __attribute__((noinline, used)) void private_work(int value)
{
    if (value == sink)
        abort();
    sink = value;
}

void entry(int value)
{
    private_work(value);
    sink = 2;
}

__asm__(".pushsection .text\n"
        "bare_label: nop; nop; nop; nop\n"
        ".popsection");
