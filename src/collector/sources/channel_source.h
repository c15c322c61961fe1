/* channel_source.h - tells a recorder what the library's records say of a process tree. */
#pragma once

#include "collector/sources/losses.h"
#include "collector/sources/recorder.h"
#include "collector/sources/tree.h"
#include "collector/sources/wait_source.h"

struct hc_channel_source {
    struct hc_recorder *recorder;
    struct hc_channel *channel;
    struct hc_tree *tree;
    GHashTable *senders;   /* the live process images, by number */
    GHashTable *ancestors; /* by number: those, and the last that ended */
    GQueue ended_images;   /* their numbers, oldest first */
    pid_t first_pid;
    uint64_t latest_record_ns; /* since the start */
    uint64_t clock_ns;         /* since the start, when it was last read */
    unsigned processors;
    struct hc_losses_told losses;
    struct hc_wait_source waits;
};

void hc_channel_source_init(struct hc_channel_source *source, struct hc_recorder *recorder,
                            struct hc_channel *channel, pid_t first_pid);
void hc_channel_source_clear(struct hc_channel_source *source);

/* Logs the first process on its behalf, unless it has spoken for itself. */
void hc_channel_source_assume_first(struct hc_channel_source *source, const char *command);

/* `record` is sound. `binary` is as an hc_record_visitor gets it. */
void hc_channel_source_take(struct hc_channel_source *source, const struct hc_record *record,
                            struct hc_binary *binary);

/* Brings the window's times, losses and late names up to date. */
void hc_channel_source_update_window(struct hc_channel_source *source, uint64_t wall_ns);

void hc_channel_source_keep(const struct hc_channel_source *source, struct hc_sweep *sweep);
