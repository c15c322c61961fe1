#include "cli/obstacles.h"

#include "cli/go_programs.h"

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

static const char *format_obstacle(const char *path, int fd)
{
    const int our_class = sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32;
    g_autofree char *name = g_path_get_basename(path);
    const char *obstacle = NULL;

    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    if (elf_kind(elf) == ELF_K_ELF) {
        g_autofree char *loader = loader_of(elf, fd);

        if (gelf_getclass(elf) != our_class)
            obstacle = "is built for another word size";
        else if (g_str_has_prefix(loader ? loader : name, "ld-musl"))
            obstacle = "is linked with musl";
        else if (hc_is_go_program(elf) && !hc_go_program_uses_libc(elf))
            obstacle = loader ? "is a Go program without cgo (" HC_GO_ADVICE ")"
                              : "is statically linked Go (" HC_GO_ADVICE ")";
        else if (!loader && !g_str_has_prefix(name, "ld-linux") && !g_str_equal(name, "ld.so"))
            obstacle = "is statically linked";
    }
    elf_end(elf);
    return obstacle;
}

/* Returns NULL unless the file is a script. */
static char *interpreter_of(int fd)
{
    char line[SCRIPT_LINE_BYTES] = "";

    if (pread(fd, line, sizeof line - 1, 0) < 0 || !g_str_has_prefix(line, "#!"))
        return NULL;

    const char *start = line + 2 + strspn(line + 2, " \t");
    return g_strndup(start, strcspn(start, " \t\n"));
}

char *hc_why_not_preloadable(const char *program)
{
    g_autofree char *path =
        strchr(program, '/') ? g_strdup(program) : g_find_program_in_path(program);
    struct stat status;

    for (int scripts = 0; path && scripts <= MOST_NESTED_SCRIPTS; scripts++) {
        if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
            return NULL;

        int fd = open(path, O_RDONLY | O_CLOEXEC); /* fails if it may only be executed */
        char *interpreter = interpreter_of(fd);
        const char *obstacle = interpreter ? NULL : privilege_obstacle(path, &status);
        if (fd >= 0) {
            obstacle = obstacle ? obstacle : format_obstacle(path, fd);
            close(fd);
        }
        g_autofree char *examined = path;
        path = interpreter;
        if (obstacle)
            return g_strdup_printf("%s %s", examined, obstacle);
    }
    return NULL;
}
