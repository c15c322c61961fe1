#include "collector/sources/obstacles.h"

#include "channel/channel.h"
#include "collector/symbols/elf_file.h"
#include "collector/system/procfs.h"
#include "collector/system/tasks.h"

#include <fcntl.h>
#include <gelf.h>
#include <glib.h>
#include <stdbool.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

/* The kernel's limits on scripts. */
enum { SCRIPT_LINE_BYTES = 256, MOST_NESTED_SCRIPTS = 4 };

/* The loader ignores LD_PRELOAD in a program that gains privileges. */
static const char *privilege_obstacle(const char *path, const struct stat *status)
{
    struct statvfs mount;

    if (prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1 ||
        (statvfs(path, &mount) == 0 && mount.f_flag & ST_NOSUID))
        return NULL;
    if (status->st_mode & S_ISUID && status->st_uid != getuid())
        return "is setuid";
    if (status->st_mode & S_ISGID && status->st_mode & S_IXGRP && status->st_gid != getgid())
        return "is setgid";
    if (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0)
        return "has file capabilities";
    return NULL;
}

/* The file name of a program's loader, to be freed; or NULL if it has none. */
static char *loader_of(Elf *elf, int fd)
{
    GElf_Phdr segment;
    char path[PATH_MAX] = "";

    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_INTERP &&
            pread(fd, path, sizeof path - 1, (off_t)segment.p_offset) > 0)
            return g_path_get_basename(path);
    return NULL;
}

static bool needs_a_library(Elf *elf)
{
    GElf_Phdr segment;
    GElf_Dyn entry;

    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        Elf_Data *entries =
            segment.p_type == PT_DYNAMIC
                ? elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_DYN)
                : NULL;

        for (int j = 0; entries && gelf_getdyn(entries, j, &entry) && entry.d_tag != DT_NULL; j++)
            if (entry.d_tag == DT_NEEDED)
                return true;
    }
    return false;
}

static Elf *read_elf(int fd)
{
    elf_version(EV_CURRENT);

    g_autoptr(Elf) elf = elf_begin(fd, ELF_C_READ, NULL);
    return elf_kind(elf) == ELF_K_ELF ? g_steal_pointer(&elf) : NULL;
}

static const char *linking_obstacle(const char *path, Elf *elf, int fd)
{
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *loader = loader_of(elf, fd);

    if (g_str_has_prefix(loader ? loader : name, "ld-musl"))
        return "is linked with musl";
    if (loader)
        return needs_a_library(elf) ? NULL : "does not use libc";
    return g_str_has_prefix(name, "ld-linux") || g_str_equal(name, "ld.so")
               ? NULL
               : "is statically linked";
}

static struct hc_obstacle obstacle_of(const char *name, const char *reason, bool bars_perf)
{
    return (struct hc_obstacle){reason ? g_strjoin(" ", name, reason, NULL) : NULL, bars_perf};
}

/* `name` is what to call the file at `path`. */
static struct hc_obstacle obstacle_of_file(const char *path, const char *name)
{
    const int our_class = sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32;
    struct stat status;

    if (stat(path, &status) < 0)
        return (struct hc_obstacle){0};

    int fd = open(path, O_RDONLY | O_CLOEXEC); /* fails if it may only be executed */
    Elf *elf = read_elf(fd);
    const char *bar = privilege_obstacle(path, &status);
    if (!bar && elf && gelf_getclass(elf) != our_class)
        bar = "is built for another word size";

    const char *reason = bar || !elf ? bar : linking_obstacle(name, elf, fd);
    elf_end(elf);
    if (fd >= 0)
        close(fd);
    return obstacle_of(name, reason, bar != NULL);
}

/* Returns NULL unless the file is a script. */
static char *interpreter_of(const char *path)
{
    char line[SCRIPT_LINE_BYTES] = "";
    int fd = open(path, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return NULL;

    bool is_script = read(fd, line, sizeof line - 1) > 0 && g_str_has_prefix(line, "#!");
    const char *start = line + 2 + strspn(line + 2, " \t");
    close(fd);
    return is_script ? g_strndup(start, strcspn(start, " \t\n")) : NULL;
}

struct hc_obstacle hc_obstacle_of_command(const char *program)
{
    g_autofree char *path =
        strchr(program, '/') ? g_strdup(program) : g_find_program_in_path(program);

    for (int scripts = 0;
         path && scripts <= MOST_NESTED_SCRIPTS && g_file_test(path, G_FILE_TEST_IS_REGULAR);
         scripts++) {
        g_autofree char *examined = path;

        path = interpreter_of(examined);
        if (!path)
            return obstacle_of_file(examined, examined);
    }
    return (struct hc_obstacle){0};
}

/* The value in a process's environment, whose entries each end with a null; or NULL. */
static const char *value_in(const char *environment, size_t size, const char *prefix)
{
    for (const char *entry = environment; entry < environment + size; entry += strlen(entry) + 1)
        if (g_str_has_prefix(entry, prefix))
            return entry + strlen(prefix);
    return NULL;
}

struct hc_obstacle hc_obstacle_of_process(pid_t pid, const char *channel_address)
{
    g_autofree char *file = g_strdup_printf("/proc/%d/exe", pid);
    uint64_t program = hc_program_stamp(pid); /* amid an exec, the environment reads as empty */
    g_autofree char *name = g_file_read_link(file, NULL);
    size_t size = 0;
    g_autofree char *environment =
        name && program ? hc_read_proc_file(pid, "environ", &size) : NULL;

    if (!environment)
        return (struct hc_obstacle){0};

    const char *address = value_in(environment, size, HC_CHANNEL_VARIABLE "=");
    const char *preload = value_in(environment, size, "LD_PRELOAD=");
    if (address && !g_str_equal(address, channel_address))
        return (struct hc_obstacle){0};

    struct hc_obstacle obstacle = obstacle_of_file(file, name);
    /* A program may have written over its environment, for a title. */
    if (!obstacle.text && !(preload && strstr(preload, "libhotcharge")) && !hc_has_library(pid))
        obstacle = obstacle_of(name, "was started without LD_PRELOAD", false);
    if (hc_program_stamp(pid) != program)
        g_clear_pointer(&obstacle.text, g_free);
    return obstacle;
}

bool hc_process_stands_alone(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/exe", pid);
    int fd = open(path, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return false;

    Elf *elf = read_elf(fd);
    g_autofree char *loader = elf ? loader_of(elf, fd) : NULL;
    bool stands_alone = loader && !needs_a_library(elf);
    elf_end(elf);
    close(fd);
    return stands_alone;
}
