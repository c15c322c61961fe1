#include "collector/system/descriptors.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

void hc_reserve_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR | O_CLOEXEC) < 0)
            return;
}

void hc_point_at_null(int fd)
{
    int null = open("/dev/null", O_RDWR | O_CLOEXEC);

    if (null < 0) {
        close(fd);
    } else if (null != fd) {
        dup2(null, fd);
        close(null);
    }
}

void hc_drop_inherited_descriptors(void)
{
    hc_point_at_null(STDIN_FILENO);
    hc_point_at_null(STDOUT_FILENO);

    DIR *listing = opendir("/proc/self/fd");
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);

        if (fd > STDERR_FILENO && fcntl(fd, F_GETFD) == 0)
            close(fd);
    }
    closedir(listing);
}

int hc_descriptor_named_by(const char *path)
{
    static const char *const streams[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    guint64 number = 0;

    if (g_str_equal(path, "-"))
        return STDOUT_FILENO;
    for (size_t i = 0; i < G_N_ELEMENTS(streams); i++)
        if (g_str_equal(path, streams[i]))
            return (int)i;
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
        if (g_str_has_prefix(path, folders[i]) &&
            g_ascii_string_to_unsigned(path + strlen(folders[i]), 10, 0, INT_MAX, &number, NULL))
            return (int)number;
    return -1;
}

int hc_open_pidfd(pid_t pid)
{
    return (int)syscall(SYS_pidfd_open, pid, 0);
}

int hc_borrow_descriptor(pid_t owner, int number)
{
    if (owner == getpid() || number == STDERR_FILENO) {
        if (fcntl(number, F_GETFD) == 0)
            return fcntl(number, F_DUPFD_CLOEXEC, 0);
        errno = EBADF;
        return -1;
    }

    /* A true copy shares the owner's place in a file, but takes the right to trace the owner. */
    int pidfd = hc_open_pidfd(owner);
    if (pidfd >= 0) {
        int copy = (int)syscall(SYS_pidfd_getfd, pidfd, number, 0);

        close(pidfd);
        if (copy >= 0)
            return copy;
    }
    g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", owner, number);
    return open(path, O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

pid_t hc_fork_with_socket(int *socket)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return -1;

    pid_t pid = fork();
    *socket = ends[pid == 0];
    close(ends[pid != 0]);
    return pid;
}
