/* stall.h - tells a process that is busy from one that is stuck, as on a disk that has stalled. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Waits until `fd` is readable, for as long as `worker` goes on using a CPU. False if it stops. */
bool hc_wait_unless_stalled(int fd, pid_t worker);
