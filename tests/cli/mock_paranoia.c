/* mock_paranoia.c - when preloaded, gives the file "paranoia" for kernel.perf_event_paranoid. */
#include <linux/fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int open64(const char *path, int flags, int mode);

int open64(const char *path, int flags, int mode)
{
    return (int)syscall(SYS_openat, AT_FDCWD,
                        strstr(path, "/perf_event_paranoid") ? "paranoia" : path, flags, mode);
}
