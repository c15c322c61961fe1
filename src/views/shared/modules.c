#include "views/shared/modules.h"

#include <string.h>

const char *hc_library_suffix(const struct hc_module *module)
{
    const char *suffix = strstr(module->name, ".so");

    while (suffix && g_ascii_isalnum(suffix[strlen(".so")]))
        suffix = strstr(suffix + 1, ".so");
    return suffix;
}

bool hc_is_program(const struct hc_module *module)
{
    return !hc_library_suffix(module) && module->name[0] != '[';
}

const char *hc_script_file(const struct hc_object *script)
{
    static const char *const library_folders[] = {"/site-packages", "/dist-packages",
                                                  "/lib/python3.", "/lib64/python3."};
    const char *path = script->file;

    for (size_t i = 0; i < G_N_ELEMENTS(library_folders); i++) {
        const char *folder = g_strrstr(path, library_folders[i]);
        const char *end = folder ? strchr(folder + strlen(library_folders[i]), '/') : NULL;

        if (end)
            return end + 1;
    }

    const char *last = strrchr(path, '/');
    const char *before = last ? memrchr(path, '/', last - path) : NULL;
    return before ? before + 1 : path;
}
