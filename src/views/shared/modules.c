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
