/* error.h - why a log could not be read. Messages give the cause and, in a log, the offset. */
#pragma once

#include <glib.h>

#define HC_LOG_ERROR g_quark_from_static_string("hotcharge-log")

enum hc_log_error {
    HC_LOG_ERROR_IO,
    HC_LOG_ERROR_EMPTY,   /* no bytes, or too few to hold a profile */
    HC_LOG_ERROR_FORMAT,  /* not a jitlog */
    HC_LOG_ERROR_VERSION, /* of the jitlog format, or of hotcharge's use of it */
    HC_LOG_ERROR_DAMAGED,
    HC_LOG_ERROR_LIMIT,
    HC_LOG_ERROR_FOREIGN,  /* a jitlog with no profile in it, such as PyPy's */
    HC_LOG_ERROR_REPEATED, /* a rotated log was given twice */
};
