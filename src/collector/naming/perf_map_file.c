#include "collector/naming/perf_map_file.h"

#include "collector/system/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_LINE_BYTES = 16 << 10,
    MOST_UNREAD_BYTES = 256 << 20,
    TAIL_BYTES = 128,
    FILE_CLOCK_LAG_NS = 10 * HC_NS_A_MS, /* files are stamped by the kernel's tick */
};

struct moment {
    uint64_t time_ns;
    off_t size;
};

struct hc_perf_map_file {
    hc_perf_map_line_fn *take_line;
    void *context;
    char *path; /* as the target sees it */
    pid_t pid;  /* 0 in another pid namespace */
    uid_t owner;
    uint64_t born_ns;
    const char *refusal;
    const char *refusal_told;

    int fd;             /* kept, as a target may remove its map; -1 until there is one */
    struct stat status; /* at the last look */
    uint64_t looked_ns;
    struct moment from, to; /* the growth that the last look found */
    off_t offset;
    bool in_long_line;
    char tail[TAIL_BYTES]; /* the bytes before `offset`, to notice a rewrite by */
};

/* When the file was last written, on the monotonic clock. */
static uint64_t modified_ns(const struct stat *status)
{
    double age_ns = (double)g_get_real_time() * 1e3 -
                    ((double)status->st_mtim.tv_sec * 1e9 + (double)status->st_mtim.tv_nsec);
    double now_ns = (double)hc_monotonic_ns();

    return (uint64_t)CLAMP(now_ns - age_ns, 0, now_ns);
}

static void read_tail(const struct hc_perf_map_file *file, char tail[TAIL_BYTES])
{
    off_t size = MIN(file->offset, TAIL_BYTES);

    memset(tail, 0, TAIL_BYTES);
    if (pread(file->fd, tail, size, file->offset - size) != size)
        memset(tail, 0, TAIL_BYTES);
}

static void move_to(struct hc_perf_map_file *file, off_t offset)
{
    file->offset = offset;
    file->in_long_line = false;
    file->from.size = file->to.size = offset;
    read_tail(file, file->tail);
}

/* Anyone can put a file in /tmp. */
static const char *fault_of(const struct hc_perf_map_file *file, const struct stat *status)
{
    if (!S_ISREG(status->st_mode))
        return "it is not a regular file";
    if (status->st_uid != geteuid() && status->st_uid != file->owner)
        return "it belongs to another user";
    return NULL;
}

/* The target may have a /tmp of its own, which can be reached for as long as it lives. */
static char *reachable_path(struct hc_perf_map_file *file)
{
    g_autofree char *root = g_strdup_printf("/proc/%d/root", file->pid);
    struct stat link;

    if (access(root, X_OK) < 0 || lstat(root, &link) < 0)
        return g_strdup(file->path);
    file->owner = link.st_uid;
    return g_strconcat(root, file->path, NULL);
}

/* Switches to the file that has the map's name, if that is a new one. */
static void reopen(struct hc_perf_map_file *file)
{
    g_autofree char *path = reachable_path(file);
    struct stat status;

    if (lstat(path, &status) < 0)
        return;
    if (file->fd >= 0 && status.st_ino == file->status.st_ino &&
        status.st_dev == file->status.st_dev)
        return;
    if ((file->refusal = fault_of(file, &status)))
        return;

    int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_NOCTTY | O_CLOEXEC);
    if (fd < 0) {
        file->refusal = g_strerror(errno);
    } else if (fstat(fd, &status) < 0 || (file->refusal = fault_of(file, &status))) {
        close(fd);
    } else {
        if (file->fd >= 0)
            close(file->fd);
        file->fd = fd;
        file->status = status;
        move_to(file, modified_ns(&status) < file->born_ns ? status.st_size : 0);
    }
}

/* Takes the lines in `bytes`, and returns how many bytes it is done with. */
static size_t take_lines(struct hc_perf_map_file *file, char *bytes, size_t size, bool is_last)
{
    char *line = bytes;

    for (char *end; (end = memchr(line, '\n', bytes + size - line)); line = end + 1) {
        *end = '\0';
        if (!file->in_long_line)
            file->take_line(g_strchomp(line), file->context);
        file->in_long_line = false;
    }
    if (line > bytes || (size < MOST_LINE_BYTES && !is_last))
        return line - bytes;

    /* Either the line is cut at the limit, or it will never have an ending. */
    bytes[size] = '\0';
    if (!file->in_long_line)
        file->take_line(g_strchomp(bytes), file->context);
    file->in_long_line = true;
    return size;
}

static void read_to(struct hc_perf_map_file *file, off_t end, bool is_last)
{
    char bytes[MOST_LINE_BYTES + 1];
    off_t start = file->offset;

    while (file->offset < end) {
        ssize_t size =
            pread(file->fd, bytes, MIN(end - file->offset, MOST_LINE_BYTES), file->offset);
        size_t used = size > 0 ? take_lines(file, bytes, size, is_last) : 0;

        if (used == 0)
            break;
        file->offset += (off_t)used;
    }
    if (file->offset != start)
        read_tail(file, file->tail);
}

/* The JVM writes each dump over the last. */
static bool was_rewritten(const struct hc_perf_map_file *file, const struct stat *status)
{
    char tail[TAIL_BYTES];

    read_tail(file, tail);
    return memcmp(tail, file->tail, TAIL_BYTES) != 0 ||
           (status->st_size <= file->status.st_size &&
            memcmp(&status->st_mtim, &file->status.st_mtim, sizeof status->st_mtim) != 0);
}

static void look(struct hc_perf_map_file *file)
{
    uint64_t last_look_ns = file->looked_ns;
    struct stat status;

    file->looked_ns = hc_monotonic_ns();
    reopen(file);
    if (file->fd < 0 || fstat(file->fd, &status) < 0)
        return;
    if (was_rewritten(file, &status))
        move_to(file, 0);
    file->status = status;
    read_to(file, file->to.size, false);
    if (status.st_size - file->offset > MOST_UNREAD_BYTES) {
        file->refusal = "it has grown by more than the limit of 256 MB at once";
        move_to(file, status.st_size);
    }
    file->from = (struct moment){last_look_ns, file->to.size};
    file->to = (struct moment){modified_ns(&status), status.st_size};
}

/* How long the file is taken to have been at `time_ns`. */
static off_t size_at(const struct hc_perf_map_file *file, uint64_t time_ns)
{
    struct moment from = file->from;
    struct moment to = file->to;

    if (time_ns >= to.time_ns)
        return to.size;
    if (time_ns <= from.time_ns)
        return from.size;
    return from.size + (off_t)((double)(to.size - from.size) * (double)(time_ns - from.time_ns) /
                               (double)(to.time_ns - from.time_ns));
}

void hc_perf_map_file_read_until(struct hc_perf_map_file *file, uint64_t time_ns)
{
    if (time_ns > file->looked_ns)
        look(file);
    read_to(file, size_at(file, time_ns), false);
}

void hc_perf_map_file_finish(struct hc_perf_map_file *file)
{
    look(file);
    read_to(file, file->to.size, true);
}

char *hc_perf_map_file_take_refusal(struct hc_perf_map_file *file)
{
    if (!file->refusal || file->refusal == file->refusal_told)
        return NULL;
    file->refusal_told = file->refusal;
    return g_strdup_printf("%s was not read: %s", file->path, file->refusal);
}

struct hc_perf_map_file *hc_perf_map_file_new(const struct hc_process_record *process,
                                              uint64_t time_ns, hc_perf_map_line_fn *take_line,
                                              void *context)
{
    /* A process that loads the library late is older than its record, by its CPU time or so. */
    uint64_t age_ns =
        MAX(process->usage.user_ns + process->usage.system_ns, process->earlier_life_ns) +
        FILE_CLOCK_LAG_NS;
    struct hc_perf_map_file file = {
        .take_line = take_line,
        .context = context,
        .path = g_strdup_printf("/tmp/perf-%d.map", process->inner_pid ?: process->pid),
        .pid = process->pid_is_foreign ? 0 : process->pid,
        .owner = geteuid(),
        .born_ns = time_ns - MIN(age_ns, time_ns),
        .fd = -1,
        .looked_ns = time_ns,
    };

    /* Once the process has added to a stale file, its age no longer shows. */
    reopen(&file);
    return g_memdup2(&file, sizeof file);
}

void hc_perf_map_file_free(struct hc_perf_map_file *file)
{
    if (file->fd >= 0)
        close(file->fd);
    g_free(file->path);
    g_free(file);
}
