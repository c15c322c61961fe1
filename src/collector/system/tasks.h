/* tasks.h - what /proc says of a running process's threads and program. */
#pragma once

#include "channel/records.h"

#include <glib.h>
#include <sys/types.h>

/* A part of the library's path, whatever its version. */
#define HC_LIBRARY_IN_MAPS "/libhotcharge.so"

/* An array of pid_t, which is empty if the process is gone. */
GArray *hc_list_threads(pid_t pid);

/* Leaves `name` as it is if the thread is gone. */
void hc_read_thread_name(pid_t pid, pid_t tid, char name[HC_THREAD_NAME_BYTES]);

/* The arguments, joined by spaces; NULL if there are none to be had. The caller frees them. */
char *hc_read_command(pid_t pid);

/* The process that a thread is of; 0 if it is gone. */
pid_t hc_process_of_thread(pid_t tid);

bool hc_has_library(pid_t pid);
