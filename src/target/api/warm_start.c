/* warm_start.c - starting from what an earlier run learned. */
#include "hotcharge.h"

#include "target/session/startup.h"
#include "target/session/warm_start.h"

#include <errno.h>

int hotcharge_warm_start(const char *path)
{
    if (!path)
        return -EINVAL;
    hc_startup();
    return hc_warm_start_load(path);
}
