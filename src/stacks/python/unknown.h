/* unknown.h - why a Python cannot be read, in one number that a note can carry. */
#pragma once

#include <stdint.h>

enum hc_python_obstacle {
    HC_PYTHON_TOO_OLD = 1, /* it does not say which version it is */
    HC_PYTHON_TOO_NEW,
    HC_PYTHON_PRERELEASE,
    HC_PYTHON_FREE_THREADED,
    HC_PYTHON_OTHER_LAYOUT,
};

/* `version` is as PY_VERSION_HEX, whose lowest byte gives way to the obstacle. */
static inline uint32_t hc_python_unknown(uint32_t version, enum hc_python_obstacle obstacle)
{
    return (version & ~0xffU) | obstacle;
}
