#include "cli/preload.h"

#include "collector/system/output.h"
#include "common/glibc_only.h"

#include <stdlib.h>
#include <unistd.h>

#define LIBRARY "libhotcharge.so"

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

static char *for_glibc_only(const char *folder)
{
    g_autofree char *library = g_strconcat(HC_GLIBC_ONLY, folder, "/" LIBRARY, NULL);

    return hc_loader_finds(library) ? g_path_get_dirname(library) : g_strdup(folder);
}

bool hc_preload_library(void)
{
    g_autofree char *real_folder = find_library_folder();
    if (!real_folder)
        return false;

    g_autofree char *folder = for_glibc_only(real_folder);

    /* Nothing can be quoted: LD_PRELOAD splits at ' ' and ':', LD_LIBRARY_PATH at ';' and ':'. */
    g_autofree char *library = g_build_filename(folder, LIBRARY, NULL);
    if (!strpbrk(folder, " :")) {
        add_to_list("LD_PRELOAD", library, true);
    } else if (!strpbrk(folder, ";:")) {
        add_to_list("LD_PRELOAD", LIBRARY, true);
        add_to_list("LD_LIBRARY_PATH", folder, false);
    } else {
        hc_say("cannot preload %s/" LIBRARY ": the loader would split that path; move it",
               real_folder);
        return false;
    }
    add_to_list("ASAN_OPTIONS", "verify_asan_link_order=0", false);
    return true;
}
