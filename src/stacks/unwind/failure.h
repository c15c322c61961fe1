/* failure.h - words for why libunwind cannot be used. */
#pragma once

#include <errno.h>
#include <string.h>

enum { HC_UNKNOWN_LIBUNWIND_LAYOUT = EPROTO };

/* `error` is from hc_learner_failure(). Not for a handler. */
static inline const char *hc_libunwind_failure_text(int error)
{
    if (error == HC_UNKNOWN_LIBUNWIND_LAYOUT)
        return "its private data is not laid out as in libunwind 1.6 and 1.8, which hotcharge "
               "knows; build hotcharge against one of those";
    return strerror(error);
}
