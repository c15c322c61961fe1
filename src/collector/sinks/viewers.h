/*
 * viewers.h - the sink that streams a log to each `top` or `serve`: the totals so far, then each
 * window.
 *
 * The socket is abstract, so it leaves no file behind. Anyone can reach such a socket, so each side
 * checks who the other is. A viewer that falls behind is dropped.
 */
#pragma once

#include "model/profile/profile.h"

#include <sys/types.h>

struct hc_viewers;

/* `token` is the channel's. If there can be no socket, the run just has no viewers. */
struct hc_viewers *hc_viewers_new(const struct hc_profile *totals, uint64_t token);
void hc_viewers_free(struct hc_viewers *viewers);

/* Readable when hc_viewers_serve() has a viewer to admit, or bytes to send. */
int hc_viewers_descriptor(const struct hc_viewers *viewers);
void hc_viewers_serve(struct hc_viewers *viewers);

/* Whether a viewer awaits its first window, which should have charges. */
bool hc_viewers_have_newcomer(const struct hc_viewers *viewers);

/* The totals must not have the window yet. */
void hc_viewers_write(struct hc_viewers *viewers, const struct hc_window *window);
void hc_viewers_sweep(struct hc_viewers *viewers, const struct hc_sweep *sweep);

/* The viewer's side: returns a socket to read the log from, or a negative errno value. */
int hc_viewers_connect(pid_t collector, uint64_t token);
