/* listener.h - from an address as people type it to a listening socket. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct hc_address {
    char host[256];
    guint16 port; /* 0 for any that is free */
};

/* HOST:PORT or [IPV6]:PORT. With no host it is loopback, and with no port any. */
bool hc_address_parse(const char *text, struct hc_address *address);

struct hc_listener {
    int socket;
    char origin[128]; /* "http://127.0.0.1:8080" */
};

/* A name stands for the first of its addresses that this machine has. */
bool hc_listener_open(struct hc_listener *listener, const struct hc_address *address,
                      GError **error);
