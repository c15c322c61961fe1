/*
 * output.h - the log, the report and stderr, written without ever waiting on a reader.
 *
 * Bytes that cannot go yet are kept, up to a limit. An output that fails says why once, and takes
 * no more. Every function but hc_output_open() accepts NULL, as an output that nobody wants.
 */
#pragma once

#include "base/settings.h"

#include <glib.h>
#include <stdbool.h>
#include <sys/stat.h>

struct hc_output;

/* The most that a slow reader of each output may hold up the first process. */
enum { HC_READER_MS = 250 };

/*
 * Opens and locks a path, in which %p is `first_pid`, and leaves what it holds alone for now.
 * `setting` is HC_JITLOG or HC_REPORT. "-", /dev/stdout and their like mean the descriptors of
 * process `owner`. Returns NULL after saying why.
 */
struct hc_output *hc_output_open(enum hc_setting_id setting, const char *pattern, pid_t first_pid,
                                 pid_t owner);

/*
 * The same for a later log of a rotation. A relative pattern is within `folder`, whose name is
 * taken as it is. A quiet one fails in silence, as the one before it did.
 */
struct hc_output *hc_output_open_next(const char *folder, const char *pattern, pid_t first_pid,
                                      bool is_quiet);

/* Closing this one points descriptor 2 at /dev/null. */
struct hc_output *hc_output_stderr(void);

/* The first write empties the file. */
void hc_output_write(struct hc_output *output, const void *bytes, size_t size);

/* Sends what is kept, for up to `wait_ms`. Returns whether nothing is left. */
bool hc_output_send(struct hc_output *output, int wait_ms);

/* Whether what is kept is for a FIFO that no reader has opened. */
bool hc_output_is_abandoned(const struct hc_output *output);

/* The descriptor, or -1 while there is none. */
int hc_output_descriptor(const struct hc_output *output);
bool hc_output_is_behind(const struct hc_output *output);
bool hc_output_has_failed(const struct hc_output *output);

/* An absolute path, and the status of the file there if that is still the one that was opened. */
const char *hc_output_path(const struct hc_output *output);
bool hc_output_file_status(const struct hc_output *output, struct stat *status);

/* Says so if bytes go unsent. A file that hc_output_open() made is removed if never written. */
void hc_output_close(struct hc_output *output);

/* Drops this process's hold on an output that a forked child has taken over. */
void hc_output_forget(struct hc_output *output);

/* One line on stderr, after "hotcharge: ". */
__attribute__((format(printf, 1, 2))) void hc_say(const char *format, ...);
