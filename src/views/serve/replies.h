/* replies.h - what the server answers. No reply repeats anything from the request. */
#pragma once

#include "model/profile/lens.h"
#include "views/serve/history.h"
#include "views/serve/mhd.h"

struct hc_reply {
    unsigned status;
    struct MHD_Response *response; /* NULL if there was no memory for it */
};

void hc_reply_clear(struct hc_reply *reply);

/* An error, with one line of text. */
__attribute__((format(printf, 2, 3))) struct hc_reply hc_reply_refusal(unsigned status,
                                                                       const char *format, ...);

/* The flame graph of the latest `length_ns`. */
struct hc_reply hc_reply_page(const struct hc_history *history, struct hc_lens lens,
                              guint64 length_ns);

/* A pprof profile. If the history lacks a part of the span, a comment in it says so. */
struct hc_reply hc_reply_profile(const struct hc_history *history, struct hc_lens lens,
                                 guint64 from_ns, guint64 length_ns);

/* For HEAD, which need not wait for a profile that it will not get. */
struct hc_reply hc_reply_profile_headers(void);
