/* busy.c - spends a fifth of a second of CPU time in one private function. */
#include <time.h>

static volatile unsigned sink;

static __attribute__((noinline)) void keep_busy(void)
{
    for (unsigned i = 0; i < 1000000; i++)
        sink += i;
}

int main(void)
{
    while (clock() < CLOCKS_PER_SEC / 5)
        keep_busy();
    return 0;
}
