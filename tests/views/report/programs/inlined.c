/* All the time is in leaf(), which is inlined through middle() into outer(). */
#include <time.h>

static volatile unsigned sink;

__attribute__((always_inline)) static inline void leaf(void)
{
    for (unsigned i = 0; i < 1000000; i++)
        sink += i;
}

__attribute__((always_inline)) static inline void middle(void)
{
    leaf();
}

__attribute__((noinline)) static void outer(void)
{
    middle();
}

int main(void)
{
    while (clock() < CLOCKS_PER_SEC / 5)
        outer();
    return 0;
}
