#include "config.h"

#include "views/serve/mhd.h"

#include <dlfcn.h>

struct hc_mhd hc_mhd;

bool hc_mhd_load(GError **error)
{
    void *library = dlopen(MHD_SONAME, RTLD_NOW);

#define AND_HAS(name) &&(hc_mhd.name = dlsym(library, "MHD_" #name))
    if (library HC_MHD_FUNCTIONS(AND_HAS))
        return true;
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT, "serve needs libmicrohttpd: %s",
                dlerror());
    return false;
}
