/*
 * channel_handle.h - makes the channel, finds it, and lets go of it.
 *
 * It is a System V segment, mode 0600, marked for removal as soon as it is made. So it needs no
 * descriptor and no file, crosses fork whatever privileges were dropped, and vanishes with its
 * last user however that one dies.
 *
 * Signals: only the last three functions are async-signal-safe.
 */
#pragma once

#include "channel/channel.h"

#include <sys/types.h>

enum { HC_CHANNEL_ADDRESS_BYTES = 48 };

struct hc_channel_handle {
    struct hc_channel *shared;
    int segment;
    char address[HC_CHANNEL_ADDRESS_BYTES]; /* the value for HC_CHANNEL_VARIABLE */
};

/* Returns 0 or a negative errno value. */
int hc_channel_create(struct hc_channel_handle *handle);

/* The same: -ESRCH if its run is over, and -EXDEV if it is in another IPC namespace. */
int hc_channel_attach(struct hc_channel_handle *handle, const char *address);

/*
 * For a process that was given no address: attaches to the unfinished run that the caller or its
 * nearest ancestor began. One with another log will not do, unless `log_setting` is NULL.
 */
bool hc_channel_attach_to_ancestors(struct hc_channel_handle *handle, const char *log_setting);

/* As hc_channel_attach(), for a segment that some process is known to use. Leaves no address. */
int hc_channel_attach_segment(struct hc_channel_handle *handle, int segment);

void hc_channel_detach(struct hc_channel_handle *handle);

/* How many processes have it mapped, the caller included. */
int hc_channel_users(const struct hc_channel_handle *handle);

/* The inode of the caller's pid namespace, or 0 if /proc cannot say. */
uint32_t hc_own_pid_namespace(void);

/* Whether the caller is known to be in a pid namespace below the creator's. */
bool hc_channel_is_from_outside(const struct hc_channel_handle *handle);
