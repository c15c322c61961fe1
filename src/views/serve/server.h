/*
 * server.h - takes each HTTP client from its request to its reply, within the limits that
 * docs/service.md states. It has no thread, and never waits: its owner polls for it.
 */
#pragma once

#include "model/profile/lens.h"
#include "views/serve/history.h"

struct hc_server;

/* Takes over the listening socket. The token and the history must outlive the server. */
struct hc_server *hc_server_new(int listener, const char *token, const struct hc_history *history,
                                struct hc_lens lens, GError **error);

/* Answers those who still wait with what there is, and gives them a moment to read it. */
void hc_server_close(struct hc_server *server);

/* Call hc_server_work() when the descriptor is readable, or the timeout has passed. */
int hc_server_descriptor(const struct hc_server *server);
int hc_server_timeout_ms(const struct hc_server *server);
void hc_server_work(struct hc_server *server);

/* The earliest time of the run that a reply may yet need. */
guint64 hc_server_needs_from_ns(const struct hc_server *server);
