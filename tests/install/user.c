/* user.c - a user of the installed header and library, valid as C99 and as C++. */
#include <hotcharge.h>

#include <stdio.h>
#include <time.h>

static __attribute__((noinline)) void spin(void)
{
    while (clock() < CLOCKS_PER_SEC / 10)
        for (volatile int i = 0; i < 1000000; i = i + 1)
            continue;
}

int main(void)
{
    double hz = 0;

    spin();
    if (hotcharge_get("hz", &hz) != 0)
        return 1;
    printf("%g\n", hz);
    return 0;
}
