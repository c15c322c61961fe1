/* recording.h - starts and ends the collector of a recording (base/recordings.h). */
#pragma once

/* These return a negative errno value, or else the recording's number and 0. */
int hc_recording_begin(const char *log);
int hc_recording_end(int number);

/* A child goes on writing to its parent's recordings. Async-signal-safe. */
void hc_recordings_after_fork(void);
