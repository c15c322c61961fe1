#include "cli/preload.h"

#include "collector/output.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#define LIBRARY "libhotcharge.so"

/* The kernel's limits on scripts. */
enum { SCRIPT_LINE_BYTES = 256, MOST_NESTED_SCRIPTS = 4 };

static char *find_library_folder(void)
{
    static const char *const places[] = {".libs", HC_LIBDIR_FROM_BINDIR};
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *home = g_path_get_dirname(program ? program : "/proc/self/exe");

    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *folder = g_canonicalize_filename(places[i], home);
        g_autofree char *library = g_build_filename(folder, LIBRARY, NULL);

        if (access(library, R_OK) == 0)
            return g_steal_pointer(&folder);
    }
    hc_say("cannot find " LIBRARY " in %s/" HC_LIBDIR_FROM_BINDIR, home);
    return NULL;
}

static void add_to_list(const char *variable, const char *item, bool at_front)
{
    const char *old = getenv(variable);
    g_autofree char *list =
        old && *old ? g_strjoin(":", at_front ? item : old, at_front ? old : item, NULL) : NULL;

    setenv(variable, list ? list : item, 1);
}

bool hc_preload_library(void)
{
    g_autofree char *folder = find_library_folder();
    if (!folder)
        return false;

    /* Nothing can be quoted: LD_PRELOAD splits at ' ' and ':', LD_LIBRARY_PATH at ';' and ':'. */
    g_autofree char *library = g_build_filename(folder, LIBRARY, NULL);
    if (!strpbrk(folder, " :")) {
        add_to_list("LD_PRELOAD", library, true);
    } else if (!strpbrk(folder, ";:")) {
        add_to_list("LD_PRELOAD", LIBRARY, true);
        add_to_list("LD_LIBRARY_PATH", folder, false);
    } else {
        hc_say("cannot preload %s: the loader would split that path; move it", library);
        return false;
    }
    add_to_list("ASAN_OPTIONS", "verify_asan_link_order=0", false);
    return true;
}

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

static bool names_a_loader(Elf *elf)
{
    GElf_Phdr segment;

    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_INTERP)
            return true;
    return false;
}

static const char *format_obstacle(const char *path, int fd)
{
    const int our_class = sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32;
    g_autofree char *name = g_path_get_basename(path);
    const char *obstacle = NULL;

    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    if (elf_kind(elf) == ELF_K_ELF) {
        if (gelf_getclass(elf) != our_class)
            obstacle = "is built for another word size";
        else if (!names_a_loader(elf) && !g_str_has_prefix(name, "ld-linux") &&
                 !g_str_equal(name, "ld.so"))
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
