/* stalled_disk.c - a preload under which a write to FILE waits while FILE.stalled exists. */
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

ssize_t write(int fd, const void *bytes, size_t size)
{
    char link[32];
    char path[PATH_MAX] = "";

    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    if (readlink(link, path, sizeof path - sizeof ".stalled") > 0) {
        memcpy(path + strlen(path), ".stalled", sizeof ".stalled");
        for (int naps = 0; naps < 3000 && access(path, F_OK) == 0; naps++)
            usleep(10000);
    }
    return syscall(SYS_write, fd, bytes, size);
}
