#include "common/glibc_only.h"

#include <dlfcn.h>

bool hc_loader_finds(const char *path)
{
    /* A file that is there but not loaded gives neither a handle nor an error. */
    void *handle = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);

    if (handle)
        dlclose(handle);
    return !dlerror();
}
