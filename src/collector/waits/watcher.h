/*
 * watcher.h - a thread that looks at the watched images on time, however long naming takes.
 *
 * Whoever touches an image that has been added holds the watcher's lock.
 */
#pragma once

#include "channel/panel.h"
#include "collector/waits/watched_image.h"

struct hc_watcher;

/* `control` says which processes are paused. Returns NULL and sets errno on failure. */
struct hc_watcher *hc_watcher_start(struct hc_control *control, uint64_t period_ns);
void hc_watcher_stop(struct hc_watcher *watcher);

void hc_watcher_lock(struct hc_watcher *watcher);
void hc_watcher_unlock(struct hc_watcher *watcher);

/* The rest need the lock. */
void hc_watcher_add(struct hc_watcher *watcher, struct hc_watched_image *image);
void hc_watcher_remove(struct hc_watcher *watcher, struct hc_watched_image *image);

/* Looks at every thread now, even at those that are being left alone, unless it just has. */
void hc_watcher_catch_up(struct hc_watcher *watcher);

/* Takes a last look. */
void hc_watcher_finish(struct hc_watcher *watcher);

/* False if it is paused, or the last look has been. */
bool hc_watcher_is_looking_at(const struct hc_watcher *watcher,
                              const struct hc_watched_image *image);
