/* redirect.c - preloaded, makes whoever opens libunwind get the file $STAND_IN instead. */
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

int redirecting_open(const char *path, int flags, ...) __asm__("open");

int redirecting_open(const char *path, int flags, ...)
{
    const char *stand_in = strstr(path, "/libunwind-") ? getenv("STAND_IN") : NULL;
    va_list arguments;

    va_start(arguments, flags);
    mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return openat(AT_FDCWD, stand_in ? stand_in : path, flags, mode);
}
