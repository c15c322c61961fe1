/* slow_tick.c - a library that stands behind ours, and makes the kernel seem to tick at 100 Hz. */
#include <dlfcn.h>
#include <sys/syscall.h>
#include <time.h>

long syscall(long number, long first, long second, long third, long fourth, long fifth, long sixth);

static long (*next)(long, ...);

long syscall(long number, long first, long second, long third, long fourth, long fifth, long sixth)
{
    if (!next)
        next = dlsym(RTLD_NEXT, "syscall");
    if (number != SYS_clock_getres)
        return next(number, first, second, third, fourth, fifth, sixth);
    *(struct timespec *)second = (struct timespec){.tv_nsec = 10000000};
    return 0;
}
