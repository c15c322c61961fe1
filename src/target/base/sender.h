/*
 * sender.h - writes this process's records into the channel. With no channel, every call is idle.
 *
 * Modules, registered objects and compiled code are described when a record first names them, so
 * code that is never sampled costs the collector nothing.
 *
 * Full:    samples are refused first, then events, and last what later records depend on: the
 *          process, its settings, a reset and notes. Those are owed, and go ahead of the next
 *          record. Whatever is refused is counted in the channel.
 * Signals: every function may run in a handler, and may set errno.
 */
#pragma once

#include "channel/channel.h"
#include "channel/records.h"

/* Begins a process image, while it has one thread. `command` must stay where it is. */
void hc_sender_connect(struct hc_channel *channel, const struct hc_process_record *record,
                       const char *command);

/* Whether the duration is over. From then on it is as if there were no channel. */
bool hc_profile_has_ended(void);

struct hc_channel *hc_sender_channel(void);
uint32_t hc_sender_process(void);

/* Whether records go anywhere: to that channel, or to a recording (recordings.h). */
bool hc_sender_is_heard(void);

/* Changes whenever a collector comes that has been told of no code. Read it before describing. */
uint32_t hc_sender_audience(void);

/* Asks for the parts of the channel that sending will read. */
void hc_sender_prefetch(void);

/* Sends `size` bytes of `record`, whose type is set, and then `tail`. False if there is no room. */
bool hc_send(const struct hc_record *record, size_t size, const void *tail, size_t tail_size);

/* The same for a record that names `frame`, which is described first. */
void hc_send_about(const struct hc_frame *frame, const struct hc_record *record, size_t size,
                   const void *tail, size_t tail_size);

/* `sample` has all but its head and frames. One that finds no room is counted as lost. */
void hc_send_sample(struct hc_sample_record *sample, const struct hc_frame *innermost_first);

/* As hc_send(), for what only a sample needs. So it is refused as early, and that is not counted.
 */
bool hc_send_ahead_of_sample(const struct hc_record *record, size_t size, const void *tail,
                             size_t tail_size);

/* Describes what the frames name, unless that was done before. False if there is no room. */
bool hc_send_descriptions(const struct hc_frame *frames, int count);

void hc_send_setting(enum hc_setting_id id, double value);
void hc_send_reset(void);
void hc_send_loss(enum hc_loss_cause cause, uint32_t samples);
void hc_send_discarded(uint64_t cpu_ns); /* of a sample that came during a pause */
void hc_send_note(enum hc_note note, int error);
void hc_send_note_once(enum hc_note note, int error);

/* Lets each note be sent once more, for a new recording. */
void hc_sender_repeat_notes(void);
