/* request.h - works out what a request asks for, from its line and headers. */
#pragma once

#include "views/serve/replies.h"

struct hc_request {
    enum { HC_WANTS_PAGE, HC_WANTS_PROFILE, HC_ANSWERED } kind;
    guint64 length_ns;     /* of a profile */
    struct hc_reply reply; /* of one that needs no samples, such as a refusal */
};

struct hc_request hc_request_read(struct MHD_Connection *connection, const char *method,
                                  const char *path, const char *token);
