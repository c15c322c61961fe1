/* divides.c - spends a fifth of a second of CPU time in one small loop. */
#include <time.h>

__attribute__((noipa)) unsigned long divide(unsigned long count, unsigned long sum)
{
    for (unsigned long i = 1; i < count; i++) /* hot */
        sum += ~sum / i;                      /* hot */
    return sum + clock();
}

int main(void)
{
    while (clock() < CLOCKS_PER_SEC / 5)
        divide(1000000, 1);
    return 0;
}
