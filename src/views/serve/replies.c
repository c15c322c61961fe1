#include "views/serve/replies.h"

#include "views/export/formats.h"
#include "views/html/profile_page.h"

#include <stdlib.h>

#define PROFILE_TYPE "application/octet-stream"
#define PARTIAL "this is only a part of the span"

static const char *const usual_headers[][2] = {
    {"Cache-Control", "no-store"},
    {"Connection", "close"}, /* so a connection's deadlines are those of its one request */
    {"Referrer-Policy", "no-referrer"},
    {"X-Content-Type-Options", "nosniff"},
    {"X-Frame-Options", "DENY"},
};

static void add_header(struct hc_reply reply, const char *name, const char *value)
{
    if (reply.response)
        hc_mhd.add_response_header(reply.response, name, value);
}

static struct hc_reply reply_of(unsigned status, const char *type, struct MHD_Response *response)
{
    struct hc_reply reply = {status, response};

    add_header(reply, "Content-Type", type);
    for (size_t i = 0; i < G_N_ELEMENTS(usual_headers); i++)
        add_header(reply, usual_headers[i][0], usual_headers[i][1]);
    return reply;
}

void hc_reply_clear(struct hc_reply *reply)
{
    if (reply->response)
        hc_mhd.destroy_response(reply->response);
    *reply = (struct hc_reply){0};
}

struct hc_reply hc_reply_refusal(unsigned status, const char *format, ...)
{
    g_autoptr(GString) text = g_string_new(NULL);
    va_list arguments;

    va_start(arguments, format);
    g_string_append_vprintf(text, format, arguments);
    va_end(arguments);
    g_string_append_c(text, '\n');

    struct hc_reply reply =
        reply_of(status, "text/plain; charset=utf-8",
                 hc_mhd.create_response_from_buffer(text->len, text->str, MHD_RESPMEM_MUST_COPY));
    if (status == MHD_HTTP_METHOD_NOT_ALLOWED)
        add_header(reply, "Allow", "GET, HEAD");
    if (status != MHD_HTTP_NOT_FOUND)
        add_header(reply, "X-Go-Pprof", "1"); /* has pprof show the text */
    return reply;
}

struct body {
    FILE *stream;
    char *bytes;
    size_t size;
};

static FILE *open_body(struct body *body)
{
    body->stream = open_memstream(&body->bytes, &body->size);
    if (!body->stream)
        g_error("out of memory");
    return body->stream;
}

static struct hc_reply reply_with(struct body *body, const char *type)
{
    bool has_failed = ferror(body->stream);

    if (fclose(body->stream) != 0 || has_failed) {
        free(body->bytes);
        return hc_reply_refusal(MHD_HTTP_SERVICE_UNAVAILABLE, "out of memory");
    }
    return reply_of(
        MHD_HTTP_OK, type,
        hc_mhd.create_response_from_buffer(body->size, body->bytes, MHD_RESPMEM_MUST_FREE));
}

struct hc_reply hc_reply_page(const struct hc_history *history, struct hc_lens lens,
                              guint64 length_ns)
{
    guint64 to_ns = hc_history_end_ns(history);
    guint64 wanted_ns = MIN(length_ns, to_ns);
    guint64 from_ns = to_ns - wanted_ns;
    struct hc_profile cut = hc_history_cut(history, &from_ns, to_ns);
    struct body body = {0};

    if (cut.sum.wall_ns < wanted_ns)
        hc_notes_add(&cut.sum.notes, PARTIAL,
                     "earlier samples came before serve began, or passed its limit", 1);
    hc_profile_page_print(&(struct hc_profile_page){.profile = &cut, .opening = lens},
                          open_body(&body));
    hc_window_clear(&cut.sum);
    return reply_with(&body, "text/html; charset=utf-8");
}

struct hc_reply hc_reply_profile(const struct hc_history *history, struct hc_lens lens,
                                 guint64 from_ns, guint64 length_ns)
{
    guint64 start_ns = from_ns;
    struct hc_profile cut = hc_history_cut(history, &start_ns, from_ns + length_ns);
    guint64 ago_ns = hc_history_time_at(history, g_get_monotonic_time()) - start_ns;
    const char *cause = start_ns > from_ns              ? "it had more samples than serve keeps"
                        : hc_history_has_ended(history) ? "the run ended"
                                                        : "serve got no more samples";
    struct body body = {0};

    if (cut.sum.wall_ns == 0) {
        hc_window_clear(&cut.sum);
        return hc_reply_refusal(MHD_HTTP_SERVICE_UNAVAILABLE, "there is no profile: %s", cause);
    }
    if (cut.sum.wall_ns < length_ns)
        hc_notes_add(&cut.sum.notes, PARTIAL, cause, 1);
    hc_lens_apply(hc_lens_for_tools(lens), &cut);
    hc_export_dated_pprof(&cut, g_get_real_time() * 1000 - ago_ns, open_body(&body));
    hc_window_clear(&cut.sum);

    struct hc_reply reply = reply_with(&body, PROFILE_TYPE);
    g_autofree char *disposition =
        g_strdup_printf("attachment; filename=\"%s.pb.gz\"", hc_time_names[lens.time]);
    add_header(reply, "Content-Disposition", disposition);
    return reply;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libmicrohttpd gives the type. */
static ssize_t read_nothing(void *context G_GNUC_UNUSED, uint64_t offset G_GNUC_UNUSED,
                            char *buffer G_GNUC_UNUSED, size_t room G_GNUC_UNUSED)
{
    return MHD_CONTENT_READER_END_OF_STREAM;
}

struct hc_reply hc_reply_profile_headers(void)
{
    return reply_of(
        MHD_HTTP_OK, PROFILE_TYPE,
        hc_mhd.create_response_from_callback(MHD_SIZE_UNKNOWN, 1, read_nothing, NULL, NULL));
}
