/*
 * load.h - reads logs into a profile. Errors are in the domain HC_LOG_ERROR.
 *
 * A log that was cut is no error: all that came before the cut is loaded, `run.ended` is false,
 * and a note with the key HC_KEY_LOG_CUT says where it stops. A log that a collector is still
 * writing gets no such note.
 */
#pragma once

#include "jitlog/input.h"
#include "profile/profile.h"

/*
 * Loads and merges the NULL-ended `paths`: files or pipes, gzip or not, and "-" for stdin.
 * `progress` may be NULL. On failure it returns NULL, and the message starts with the path.
 */
struct hc_profile *hc_profile_load(const char *const *paths, const struct hc_progress *progress,
                                   GError **error);

/* Reads one log as it grows. The profile must outlive it, and may be read between calls. */
struct hc_loader;

/* `name` is what notes call the log. */
struct hc_loader *hc_loader_new(struct hc_profile *profile, const char *name);
void hc_loader_free(struct hc_loader *loader);

/*
 * Has `observer` called whenever the run's clock has moved on or a snapshot has become whole. The
 * clock moves before a flush's rows, so the profile then holds just the earlier flushes. The
 * observer may change the profile as it may between calls to hc_loader_feed().
 */
void hc_loader_observe(struct hc_loader *loader, void (*observer)(void *context), void *context);

/* Takes the next bytes, split anywhere. After a failure the loader can only be freed. */
bool hc_loader_feed(struct hc_loader *loader, const guint8 *bytes, size_t size, GError **error);

/* Says that no more will come. */
bool hc_loader_finish(struct hc_loader *loader, GError **error);
