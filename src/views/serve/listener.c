#include "views/serve/listener.h"

#include <errno.h>
#include <netdb.h>
#include <string.h>
#include <unistd.h>

bool hc_address_parse(const char *text, struct hc_address *address)
{
    g_autoptr(GRegex) form =
        g_regex_new("^\\s*(?|()(\\d+)|(?|\\[([^\\]\\s]+)\\]|([a-zA-Z0-9_.-]*))(?::(\\d+))?)\\s*$",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    if (!g_regex_match(form, text, 0, &match))
        return false;

    g_autofree char *host = g_match_info_fetch(match, 1);
    g_autofree char *digits = g_match_info_fetch(match, 2);
    bool has_port = digits && *digits;
    guint64 port = 0;
    if (has_port ? !g_ascii_string_to_unsigned(digits, 10, 0, G_MAXUINT16, &port, NULL) : !*host)
        return false;
    address->port = port;
    return g_strlcpy(address->host, *host ? host : "127.0.0.1", sizeof address->host) <
           sizeof address->host;
}

/* Returns the socket, or a negative errno value. */
static int listen_at(const struct addrinfo *place)
{
    int fd = socket(place->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

    if (fd < 0)
        return -errno;
    /* A restart must not wait for the last run's connections to time out. */
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){true}, sizeof(int));
    if (bind(fd, place->ai_addr, place->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0)
        return fd;

    int error = errno;
    close(fd);
    return -error;
}

static void describe(struct hc_listener *listener)
{
    struct sockaddr_storage bound = {0};
    socklen_t size = sizeof bound;
    char host[NI_MAXHOST] = "";
    char port[NI_MAXSERV] = "";

    getsockname(listener->socket, (struct sockaddr *)&bound, &size);
    getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);

    g_autofree char *escaped = g_uri_escape_string(host, ":", FALSE); /* the % of a zone */
    g_snprintf(listener->origin, sizeof listener->origin,
               bound.ss_family == AF_INET6 ? "http://[%s]:%s" : "http://%s:%s", escaped, port);
}

static bool refuse(const struct hc_address *address, const char *reason, GError **error)
{
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "cannot listen on port %u of %s: %s",
                address->port, address->host, reason);
    return false;
}

bool hc_listener_open(struct hc_listener *listener, const struct hc_address *address,
                      GError **error)
{
    g_autofree char *port = g_strdup_printf("%u", address->port);
    const struct addrinfo wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *places = NULL;
    int failure = getaddrinfo(address->host, port, &wanted, &places);
    int fd = -EADDRNOTAVAIL;

    if (failure)
        return refuse(address, gai_strerror(failure), error);
    for (const struct addrinfo *place = places;
         place && (fd == -EADDRNOTAVAIL || fd == -EAFNOSUPPORT); place = place->ai_next)
        fd = listen_at(place);
    freeaddrinfo(places);
    if (fd < 0)
        return refuse(address, g_strerror(-fd), error);
    listener->socket = fd;
    describe(listener);
    return true;
}
