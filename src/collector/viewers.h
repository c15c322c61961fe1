/*
 * viewers.h - streams the log, from its start, to each `hotcharge top` that connects.
 *
 * The socket is abstract, so it leaves no file behind. Anyone can reach such a socket, so each side
 * checks who the other is. A viewer that falls behind is dropped.
 */
#pragma once

#include "collector/heat.h"
#include "profile/log_writer.h"

#include <sys/types.h>

struct hc_viewers;

/* `token` is the channel's. If there can be no socket, the run just has no viewers. */
struct hc_viewers *hc_viewers_new(struct hc_profile *profile, const struct hc_heat *heat,
                                  uint64_t token);
void hc_viewers_free(struct hc_viewers *viewers);

/* Readable when hc_viewers_serve() has a viewer to admit, or bytes to send. */
int hc_viewers_descriptor(const struct hc_viewers *viewers);
void hc_viewers_serve(struct hc_viewers *viewers);

/* Call it before each hc_profile_compact(). A viewer's first flush holds every charge. */
void hc_viewers_flush(struct hc_viewers *viewers, enum hc_flush what);

/* The viewer's side: returns a socket to read the log from, or a negative errno value. */
int hc_viewers_connect(pid_t collector, uint64_t token);
