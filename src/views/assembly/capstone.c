#include "config.h"

#include "views/assembly/capstone.h"

#include <dlfcn.h>

struct hc_capstone hc_capstone;

bool hc_capstone_load(GError **error)
{
    void *library = dlopen(CAPSTONE_SONAME, RTLD_NOW);

#define AND_HAS(name) &&(hc_capstone.name = dlsym(library, "cs_" #name))
    if (library HC_CAPSTONE_FUNCTIONS(AND_HAS))
        return true;
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT, "--asm needs libcapstone: %s", dlerror());
    return false;
}
