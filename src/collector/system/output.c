#include "collector/system/output.h"

#include "collector/system/clock.h"
#include "collector/system/descriptors.h"
#include "views/display/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_KEPT_BYTES = 64 << 20, MOST_SPARE_BYTES = 128 << 10, READER_RETRY_MS = 5 };

static const int OPEN_FLAGS = O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;

struct hc_output {
    const char *role; /* NULL for stderr, whose failures there is nowhere to report */
    char *path;
    char *absolute_path; /* the collector leaves the folder that it starts in */
    int fd;              /* -1 for a FIFO with no reader yet, and after a failure */
    bool failed;
    bool is_quiet;
    struct stat opened; /* all zero unless it is a file that we opened by its path */
    bool created;
    bool holds_old_bytes;
    bool may_block; /* shared with the target, so not ours to make non-blocking */
    GString *kept;
};

static struct hc_output standard_error = {.fd = STDERR_FILENO, .may_block = true};

struct hc_output *hc_output_stderr(void)
{
    if (!standard_error.kept)
        standard_error.kept = g_string_new(NULL);
    return &standard_error;
}

void hc_say(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *harmless = hc_text_harmless(message);
    g_autofree char *line = g_strconcat("hotcharge: ", harmless, "\n", NULL);
    hc_output_write(hc_output_stderr(), line, strlen(line));
}

static void let_go(struct hc_output *output)
{
    if (output == &standard_error)
        hc_point_at_null(STDERR_FILENO);
    else if (output->fd >= 0)
        close(output->fd);
    output->fd = -1;
    output->failed = true;
    g_string_truncate(output->kept, 0);
}

static void fail(struct hc_output *output, const char *reason)
{
    let_go(output);
    if (output->role && !output->is_quiet)
        hc_say("cannot write the %s %s: %s", output->role, output->path, reason);
}

static void set_path(struct hc_output *output, char *path)
{
    g_autofree char *folder = g_get_current_dir();

    g_free(output->path);
    g_free(output->absolute_path);
    output->path = path;
    output->absolute_path = g_build_filename(g_path_is_absolute(path) ? "/" : folder, path, NULL);
}

/* Returns 0 or an errno value, which is EWOULDBLOCK if another run holds the file. */
static int open_and_lock(struct hc_output *output)
{
    struct stat status;

    output->fd = open(output->path, OPEN_FLAGS | O_CREAT | O_EXCL, 0666);
    output->created = output->fd >= 0;
    if (output->fd < 0 && errno == EEXIST)
        output->fd = open(output->path, OPEN_FLAGS | O_CREAT, 0666);
    if (output->fd < 0) {
        int error = errno;
        bool is_fifo = stat(output->path, &status) == 0 && S_ISFIFO(status.st_mode);

        return error == ENXIO && is_fifo ? 0 : error;
    }
    output->holds_old_bytes = fstat(output->fd, &status) == 0 && S_ISREG(status.st_mode);
    if (output->holds_old_bytes)
        output->opened = status;
    if (output->holds_old_bytes && flock(output->fd, LOCK_EX | LOCK_NB) < 0 &&
        errno == EWOULDBLOCK) {
        close(output->fd);
        output->fd = -1;
        return EWOULDBLOCK;
    }
    return 0;
}

static int open_file(struct hc_output *output, pid_t first_pid)
{
    int error = open_and_lock(output);
    if (error != EWOULDBLOCK)
        return error;

    g_autofree char *held = g_strdup(output->path);
    set_path(output, g_strdup_printf("%s.%d", held, first_pid));
    error = open_and_lock(output);
    if (!error)
        hc_say("another run is writing %s, so the %s goes to %s", held, output->role, output->path);
    return error;
}

/* Returns why the descriptor is the wrong place to write, or NULL. */
static const char *obstacle_to(int fd, bool is_binary)
{
    if ((fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY)
        return "it is open only for reading";
    return is_binary && isatty(fd) ? "it is binary, and that is a terminal" : NULL;
}

/* /dev/full refuses even an empty write. It stands for a full disk, which stops no run. */
static void probe_device(struct hc_output *output)
{
    struct stat status;

    if (fstat(output->fd, &status) == 0 && S_ISCHR(status.st_mode) && !isatty(output->fd) &&
        write(output->fd, "", 0) < 0)
        fail(output, g_strerror(errno));
}

static struct hc_output *open_output(enum hc_setting_id setting, const char *folder,
                                     const char *pattern, pid_t first_pid, pid_t owner,
                                     bool is_quiet)
{
    struct hc_output *output = g_new0(struct hc_output, 1);
    g_autofree char *pid = g_strdup_printf("%d", first_pid);
    GString *path = g_string_new(pattern);
    int number = hc_descriptor_named_by(pattern);
    int error = 0;

    g_string_replace(path, "%p", pid, 0);
    if (folder && !g_path_is_absolute(pattern))
        g_string_prepend(g_string_prepend_c(path, '/'), folder);
    output->role = setting == HC_JITLOG ? "log" : "report";
    output->is_quiet = is_quiet;
    output->kept = g_string_new(NULL);
    set_path(output, g_string_free(path, FALSE));
    if (number >= 0) {
        output->fd = hc_borrow_descriptor(owner, number);
        output->may_block = true;
        error = output->fd < 0 ? errno : 0;
    } else {
        error = open_file(output, first_pid);
    }

    const char *obstacle = error ? g_strerror(error) : NULL;
    if (output->fd >= 0)
        obstacle = obstacle_to(output->fd, setting == HC_JITLOG);
    if (!obstacle) {
        probe_device(output);
        return output;
    }
    fail(output, obstacle);
    hc_output_forget(output);
    return NULL;
}

struct hc_output *hc_output_open(enum hc_setting_id setting, const char *pattern, pid_t first_pid,
                                 pid_t owner)
{
    return open_output(setting, NULL, pattern, first_pid, owner, false);
}

struct hc_output *hc_output_open_next(const char *folder, const char *pattern, pid_t first_pid,
                                      bool is_quiet)
{
    return open_output(HC_JITLOG, folder, pattern, first_pid, 0, is_quiet);
}

/* Writes to it would succeed, and fill the disk with what nobody can read. */
static bool was_deleted(const struct hc_output *output)
{
    struct stat status;

    return output->opened.st_nlink > 0 && fstat(output->fd, &status) == 0 && status.st_nlink == 0;
}

void hc_output_write(struct hc_output *output, const void *bytes, size_t size)
{
    if (!output || output->failed)
        return;
    if (was_deleted(output)) {
        fail(output, "it has been deleted, or its folder has");
        return;
    }
    if (output->holds_old_bytes && ftruncate(output->fd, 0) < 0) {
        fail(output, g_strerror(errno));
        return;
    }
    output->holds_old_bytes = false;
    if (output->kept->len > MOST_KEPT_BYTES) {
        fail(output, "its reader has fallen 64 MB behind");
        return;
    }
    if (output->kept->len == 0 && output->kept->allocated_len > 4 * size + MOST_SPARE_BYTES) {
        g_string_free(output->kept, TRUE); /* the burst that needed it is over */
        output->kept = g_string_new(NULL);
    }
    g_string_append_len(output->kept, bytes, size);
    hc_output_send(output, 0);
}

static bool has_room(const struct hc_output *output, int wait_ms)
{
    struct pollfd room = {.fd = output->fd, .events = POLLOUT};

    return poll(&room, 1, output->fd < 0 ? MIN(wait_ms, READER_RETRY_MS) : wait_ms) > 0;
}

static void send_what_fits(struct hc_output *output)
{
    GString *kept = output->kept;
    size_t sent = 0;

    if (output->fd < 0)
        output->fd = open(output->absolute_path, OPEN_FLAGS);
    while (sent < kept->len && has_room(output, 0)) {
        /* A pipe that polls as writable takes PIPE_BUF bytes without blocking. */
        size_t size = MIN(kept->len - sent, output->may_block ? PIPE_BUF : SSIZE_MAX);
        ssize_t written = write(output->fd, kept->str + sent, size);

        if (written < 0 && errno != EAGAIN) {
            fail(output, g_strerror(errno));
            return;
        }
        if (written <= 0)
            break;
        sent += written;
        output->created = false;
    }
    g_string_erase(kept, 0, sent);
}

bool hc_output_send(struct hc_output *output, int wait_ms)
{
    gint64 deadline = hc_monotonic_us() + wait_ms * G_TIME_SPAN_MILLISECOND;

    while (hc_output_is_behind(output)) {
        send_what_fits(output);

        int left_ms = (deadline - hc_monotonic_us()) / G_TIME_SPAN_MILLISECOND;
        if (left_ms <= 0 || !hc_output_is_behind(output))
            break;
        has_room(output, left_ms);
    }
    return !hc_output_is_behind(output);
}

bool hc_output_is_behind(const struct hc_output *output)
{
    return output && output->kept->len > 0;
}

bool hc_output_has_failed(const struct hc_output *output)
{
    return output && output->failed;
}

const char *hc_output_path(const struct hc_output *output)
{
    return output->absolute_path;
}

bool hc_output_file_status(const struct hc_output *output, struct stat *status)
{
    return lstat(output->absolute_path, status) == 0 && status->st_dev == output->opened.st_dev &&
           status->st_ino == output->opened.st_ino;
}

bool hc_output_is_abandoned(const struct hc_output *output)
{
    return hc_output_is_behind(output) && output->fd < 0;
}

int hc_output_descriptor(const struct hc_output *output)
{
    return output ? output->fd : -1;
}

void hc_output_close(struct hc_output *output)
{
    if (hc_output_is_behind(output))
        fail(output, "nothing is reading it");
    if (output && output->created)
        unlink(output->absolute_path);
    /* Whoever forked this process may not yet have closed its copy. */
    if (output && !output->may_block && output->fd >= 0)
        flock(output->fd, LOCK_UN);
    hc_output_forget(output);
}

void hc_output_forget(struct hc_output *output)
{
    if (!output)
        return;
    let_go(output);
    if (output == &standard_error)
        return;
    g_string_free(output->kept, TRUE);
    g_free(output->path);
    g_free(output->absolute_path);
    g_free(output);
}
