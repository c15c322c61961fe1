/*
 * load.h - reads logs into a profile. Errors are in the domain HC_LOG_ERROR.
 *
 * A log that was cut is no error: all that came before the cut is loaded, the sum has not `ended`,
 * and a note with the key HC_KEY_LOG_CUT says where it stops. A log that a collector is still
 * writing gets no such note.
 */
#pragma once

#include "model/jitlog/input.h"
#include "model/profile/log_observer.h"
#include "model/profile/profile.h"

/*
 * Loads and merges the NULL-ended `paths`: files or pipes, gzip or not, and "-" for stdin.
 * `progress` may be NULL. On failure it returns NULL, and the message starts with the path.
 */
struct hc_profile *hc_profile_load(const char *const *paths, const struct hc_progress *progress,
                                   GError **error);

/*
 * The same, but the samples that a flush has of one stack and thread stay one sum, timed as the
 * flush and with no address. A program with few stacks then loads in a small part of the time and
 * memory.
 */
struct hc_profile *hc_profile_load_sums(const char *const *paths,
                                        const struct hc_progress *progress, GError **error);

/* Reads one log as it grows, and adds its windows to a profile, which must outlive it. */
struct hc_loader;

/* `name` is what notes call the log. */
struct hc_loader *hc_loader_new(struct hc_profile *profile, const char *name);
void hc_loader_free(struct hc_loader *loader);

/* Makes it load as hc_profile_load_sums() does. */
void hc_loader_keep_sums(struct hc_loader *loader);

void hc_loader_observe(struct hc_loader *loader, struct hc_log_observer observer);

/* Takes the next bytes, split anywhere. After a failure the loader can only be freed. */
bool hc_loader_feed(struct hc_loader *loader, const guint8 *bytes, size_t size, GError **error);

/* Says that no more will come. */
bool hc_loader_finish(struct hc_loader *loader, GError **error);

/* Whether the log is one of a rotated run. If so, gives the time of the run at which it starts. */
bool hc_loader_is_rotated(const struct hc_loader *loader, guint64 *start_ns);

/* Whether the log has yet said of any entry that it will not name it again. */
bool hc_loader_has_forgotten(const struct hc_loader *loader);

/* Keeps all that the log may name again. */
void hc_loader_keep(const struct hc_loader *loader, struct hc_sweep *sweep);
