/* dwarf_cache.c - a cached copy is a plain copy, followed by its CRC-32. */
#include "collector/symbols/dwarf_cache.h"

#include "collector/symbols/plain_dwarf.h"

#include <fcntl.h>
#include <isa-l/crc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define SUFFIX ".dwarf"

enum { WINDOW_BYTES = 4 << 20 };

struct cached_copy {
    char *path;
    struct stat status;
};

/* Or the nearest folder above it that exists: under sudo, HOME may be another user's. */
static bool is_own_folder(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0)
        return status.st_uid == geteuid();
    g_autofree char *parent = g_path_get_dirname(path);
    return !g_str_equal(parent, path) && is_own_folder(parent);
}

/* Makes it if need be; NULL if there is none. Without HOME, GLib would load NSS modules. */
static char *cache_folder(void)
{
    const char *caches = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    g_autofree char *folder = NULL;
    if (caches && g_path_is_absolute(caches))
        folder = g_build_filename(caches, "hotcharge", NULL);
    else if (home && g_path_is_absolute(home))
        folder = g_build_filename(home, ".cache", "hotcharge", NULL);
    bool is_usable = folder && is_own_folder(folder) && g_mkdir_with_parents(folder, 0700) == 0;
    return is_usable ? g_steal_pointer(&folder) : NULL;
}

/* Tools such as dwz rewrite a file's DWARF and leave its build id, so that alone will not do. */
static char *path_of_copy(const char *folder, const struct hc_elf_file *file)
{
    return g_strdup_printf("%s/%s-%jd-%jd.%ld" SUFFIX, folder, file->build_id,
                           (intmax_t)file->status.st_size, (intmax_t)file->status.st_mtim.tv_sec,
                           file->status.st_mtim.tv_nsec);
}

/* Mapped, as copying it would take three times as long as the sum does. */
static bool read_checksum_of_first(int copy, off_t size, uint32_t *checksum)
{
    *checksum = 0;
    for (off_t done = 0; done < size; done += WINDOW_BYTES) {
        size_t bytes = MIN(WINDOW_BYTES, size - done);
        void *window = mmap(NULL, bytes, PROT_READ, MAP_PRIVATE | MAP_POPULATE, copy, done);
        if (window == MAP_FAILED)
            return false;
        *checksum = crc32_gzip_refl(*checksum, window, bytes);
        munmap(window, bytes);
    }
    return true;
}

static bool is_sound(int copy)
{
    struct stat status;
    uint32_t stated, actual;
    if (fstat(copy, &status) != 0 || !S_ISREG(status.st_mode) || status.st_uid != geteuid())
        return false;
    off_t size = status.st_size - (off_t)sizeof stated;
    return size > 0 && pread(copy, &stated, sizeof stated, size) == sizeof stated &&
           read_checksum_of_first(copy, size, &actual) && actual == stated;
}

static int open_copy(const char *path)
{
    int copy = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (copy < 0)
        return -1;
    if (is_sound(copy)) {
        futimens(copy, NULL); /* its time is that of its last use */
        return copy;
    }
    close(copy);
    unlink(path);
    return -1;
}

static int latest_first(const void *left, const void *right)
{
    const struct timespec *a = &((const struct cached_copy *)left)->status.st_mtim;
    const struct timespec *b = &((const struct cached_copy *)right)->status.st_mtim;
    if (a->tv_sec != b->tv_sec)
        return a->tv_sec > b->tv_sec ? -1 : 1;
    return (a->tv_nsec < b->tv_nsec) - (a->tv_nsec > b->tv_nsec);
}

static void delete_past_limits(const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_autoptr(GArray) copies = g_array_new(FALSE, FALSE, sizeof(struct cached_copy));
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        struct cached_copy copy = {.path = g_build_filename(folder, name, NULL)};
        if (g_str_has_suffix(name, SUFFIX) && lstat(copy.path, &copy.status) == 0)
            g_array_append_val(copies, copy);
        else
            g_free(copy.path);
    }
    g_array_sort(copies, latest_first);

    off_t bytes = 0;
    for (size_t i = 0; i < copies->len; i++) {
        struct cached_copy *copy = &g_array_index(copies, struct cached_copy, i);
        bytes += copy->status.st_size;
        if (i >= HC_MOST_CACHED_COPIES || bytes > HC_MOST_CACHED_BYTES)
            unlink(copy->path);
        g_free(copy->path);
    }
}

/* Failing this, the copy still serves the run that made it. */
static void publish(int copy, const char *folder, const char *path)
{
    g_autofree char *nameless = g_strdup_printf("/proc/self/fd/%d", copy);
    off_t size = lseek(copy, 0, SEEK_END);
    uint32_t checksum;
    if (size < HC_MOST_CACHED_BYTES && read_checksum_of_first(copy, size, &checksum) &&
        pwrite(copy, &checksum, sizeof checksum, size) == sizeof checksum &&
        linkat(AT_FDCWD, nameless, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0)
        delete_past_limits(folder);
}

/* It has no name until it is whole, so a run that is killed leaves nothing behind. */
static int make_copy(const struct hc_elf_file *file, Elf *elf, const char *folder, const char *path)
{
    int copy = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, S_IRUSR);
    if (copy < 0)
        return -1;
    if (hc_write_plain_dwarf(file, elf, copy)) {
        publish(copy, folder, path);
        return copy;
    }
    close(copy);
    return -1;
}

int hc_cached_dwarf_copy(const struct hc_elf_file *file, Elf *elf)
{
    g_autofree char *folder = file->build_id ? cache_folder() : NULL;
    if (!folder)
        return hc_plain_dwarf_copy(file, elf);

    g_autofree char *path = path_of_copy(folder, file);
    int copy = open_copy(path);
    if (copy < 0)
        copy = make_copy(file, elf, folder, path);
    return copy < 0 ? hc_plain_dwarf_copy(file, elf) : copy;
}
