/* demo.c - the native program that demo.py starts. The logs hold this file's fingerprint. */
#include <time.h>

static volatile long sink;

__attribute__((noinline)) static void parse(void)
{
    while (clock() < CLOCKS_PER_SEC / 5)
        for (int i = 0; i < 2000000; i++)
            sink = i;
}

int main(void)
{
    parse();
    return 0;
}
