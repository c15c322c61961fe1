#include "views/serve/request.h"

#include "common/setting_text.h"
#include "views/serve/token.h"

#include <math.h>
#include <string.h>

enum { USUAL_SECONDS = 30, MOST_SECONDS = 600 };

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return hc_mhd.lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static bool has_body(struct MHD_Connection *connection)
{
    const char *length = header(connection, "Content-Length");

    return (length && !g_str_equal(length, "0")) || header(connection, "Transfer-Encoding");
}

static struct hc_request answered(struct hc_reply reply)
{
    return (struct hc_request){HC_ANSWERED, .reply = reply};
}

static struct hc_request read_profile_request(struct MHD_Connection *connection, bool is_head)
{
    const char *text = hc_mhd.lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "seconds");
    double seconds = USUAL_SECONDS;

    if (text && !(hc_read_quantity(text, hc_seconds_units, &seconds) && seconds > 0 &&
                  seconds <= MOST_SECONDS))
        return answered(hc_reply_refusal(
            MHD_HTTP_BAD_REQUEST, "seconds must be a number above 0, up to %d", MOST_SECONDS));
    if (is_head)
        return answered(hc_reply_profile_headers());
    return (struct hc_request){HC_WANTS_PROFILE, .length_ns = MAX(llround(seconds * 1e9), 1)};
}

struct hc_request hc_request_read(struct MHD_Connection *connection, const char *method,
                                  const char *path, const char *token)
{
    const char *admitted = hc_token_admit(token, path, header(connection, "Authorization"));
    bool is_head = g_str_equal(method, "HEAD");

    if (!admitted)
        return answered(hc_reply_refusal(MHD_HTTP_NOT_FOUND, "not found"));

    const char *name = admitted + strspn(admitted, "/");
    if (*name && !g_str_equal(name, "debug/pprof/profile"))
        return answered(hc_reply_refusal(MHD_HTTP_NOT_FOUND,
                                         "not found: there are only / and /debug/pprof/profile"));
    if (!is_head && !g_str_equal(method, "GET"))
        return answered(
            hc_reply_refusal(MHD_HTTP_METHOD_NOT_ALLOWED, "only GET and HEAD are served"));
    if (has_body(connection))
        return answered(hc_reply_refusal(MHD_HTTP_BAD_REQUEST, "a request takes no body"));
    if (!*name)
        return (struct hc_request){.kind = HC_WANTS_PAGE};
    return read_profile_request(connection, is_head);
}
