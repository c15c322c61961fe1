#include "target/session/warm_file.h"

#include "base/pages.h"
#include "common/warm_format.h"
#include "target/base/libc.h"
#include "target/common/messages.h"
#include "target/session/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum {
    MOST_LIST_BYTES = 16 << 20,
    MOST_LOG_BYTES = 256 << 20,
    MOST_KEPT_BYTES = 8 << 20,
    LONGEST_WAIT_MS = 10000,
};

/* Set at start-up, and only read from then on. */
static struct {
    bool exists;
    struct stat status;
    char *bytes; /* NULL if they could not be kept */
} old_log;

/* Opening a pipe must not wait for its writer. */
static int open_to_read(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

void hc_warm_file_keep(const char *path)
{
    if (stat(path, &old_log.status) < 0 || !S_ISREG(old_log.status.st_mode))
        return;
    old_log.exists = true;

    off_t size = old_log.status.st_size;
    int file = size > 0 && size <= MOST_KEPT_BYTES ? open_to_read(path) : -1;
    if (file < 0)
        return;
    old_log.bytes = hc_map(size);
    if (old_log.bytes && read(file, old_log.bytes, size) != size) {
        munmap(old_log.bytes, size);
        old_log.bytes = NULL;
    }
    close(file);
}

static bool is_old_log(const struct stat *status)
{
    return old_log.exists && status->st_dev == old_log.status.st_dev &&
           status->st_ino == old_log.status.st_ino;
}

/* The functions below return 0 or an errno value. */

static int open_old_log(int *file)
{
    if (!old_log.bytes)
        return old_log.status.st_size > MOST_KEPT_BYTES ? EFBIG : EBADMSG;

    struct rlimit limit;
    /* A write past this limit would end the host. */
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < (rlim_t)old_log.status.st_size)
        return EFBIG;
    *file = memfd_create("hotcharge", MFD_CLOEXEC);
    return *file < 0 || pwrite(*file, old_log.bytes, old_log.status.st_size, 0) < 0 ? errno : 0;
}

static int open_source(const char *path, int *file)
{
    struct stat status;

    if (stat(path, &status) < 0)
        return errno;
    if (!S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? EISDIR : EBADMSG;
    if (is_old_log(&status))
        return open_old_log(file);
    *file = open_to_read(path);
    if (*file < 0)
        return errno;
    return status.st_size > (hc_warm_file_is_binary(*file) ? MOST_LOG_BYTES : MOST_LIST_BYTES)
               ? EFBIG
               : 0;
}

static int64_t milliseconds(void)
{
    return (int64_t)(hc_nanoseconds(CLOCK_MONOTONIC) / 1000000);
}

static int read_text(int file, char **text)
{
    int64_t deadline = milliseconds() + LONGEST_WAIT_MS;
    size_t capacity = 0;

    for (size_t size = 0; size <= MOST_LIST_BYTES;) {
        if (size == capacity) {
            capacity = 2 * capacity + 4096;

            char *larger = realloc(*text, capacity + 1);
            if (!larger)
                return ENOMEM;
            *text = larger;
        }

        int64_t left = deadline - milliseconds();
        if (left <= 0)
            return ETIMEDOUT;
        if (poll(&(struct pollfd){.fd = file, .events = POLLIN}, 1, (int)left) <= 0)
            continue;

        ssize_t more = read(file, *text + size, capacity - size);
        if (more < 0 && errno != EINTR)
            return errno;
        if (more == 0) {
            (*text)[size] = '\0';
            return strlen(*text) == size ? 0 : EBADMSG;
        }
        size += more > 0 ? more : 0;
    }
    return EFBIG;
}

/* The program's status is out of reach, but it writes the heading only if it could read the log. */
static int distil(int log, char **text)
{
    int ends[2];
    pid_t program = 0;

    if (pipe2(ends, O_CLOEXEC) < 0)
        return errno;

    int error = hc_spawn_distiller(log, ends[1], &program) ? 0 : ENOEXEC;
    close(ends[1]);
    if (!error)
        error = read_text(ends[0], text);
    if (error == ETIMEDOUT)
        kill(program, SIGKILL);
    close(ends[0]);
    if (!error && strncmp(*text, HC_WARM_HEADING, strlen(HC_WARM_HEADING)) != 0)
        return EBADMSG;
    return error;
}

#define USE_A_LIST "; give a list from `hotcharge export --format warm`"

static const char *explanation(int error)
{
    switch (error) {
    case EBADMSG:
        return "it is neither a warm list in UTF-8 nor a log that hotcharge can read";
    case EFBIG:
        return "it is too large: the limits are 16 MB for a list, 256 MB for a log, and 8 MB for "
               "this run's own log";
    case ETIMEDOUT:
        return "it takes over 10 seconds to read" USE_A_LIST;
    case ENOEXEC:
        return "the hotcharge program could not be started to read it" USE_A_LIST;
    default:
        return strerror(error);
    }
}

int hc_warm_file_read(const char *path, char **text)
{
    int file = -1;
    int error = open_source(path, &file);

    *text = NULL;
    if (!error)
        error = hc_warm_file_is_binary(file) ? distil(file, text) : read_text(file, text);
    if (file >= 0)
        close(file);
    if (error) {
        free(*text);
        hc_say("no warm start from %s: %s", path, explanation(error));
    }
    return error;
}
