/*
 * history.h - the latest samples in a collector's stream, from which any span can be cut.
 *
 * Times are nanoseconds since the run began.
 */
#pragma once

#include "model/profile/profile.h"

/* Of samples, waits and triggers together. Past it, the oldest go, even if they are wanted. */
enum { HC_MOST_HISTORY_EVENTS = 2000000 };

struct hc_history;

struct hc_history *hc_history_new(void);
void hc_history_free(struct hc_history *history);

/* Takes the stream's next bytes, split anywhere. It is an hc_bytes_fn. */
bool hc_history_feed(const guint8 *bytes, size_t size, void *history, GError **error);

bool hc_history_has_ended(const struct hc_history *history);

/* Up to when the stream has been read whole. */
guint64 hc_history_end_ns(const struct hc_history *history);

/* The run's time at a g_get_monotonic_time(). The answer sharpens as more of the stream comes. */
guint64 hc_history_time_at(const struct hc_history *history, gint64 monotonic_us);

/* Frees what is older, and now and then all in the catalog that only it needed. */
void hc_history_forget_before(struct hc_history *history, guint64 time_ns);

/*
 * As much of a span as the history has, as a finished run whose times count from its own start.
 * That start is left in `from_ns`. The catalog is the history's, so use the profile before anything
 * more is fed or forgotten, and then hc_window_clear() its sum.
 */
struct hc_profile hc_history_cut(const struct hc_history *history, guint64 *from_ns, guint64 to_ns);
