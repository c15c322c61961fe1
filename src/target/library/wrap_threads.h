/* wrap_threads.h - starts each new thread with a record and a clock. */
#pragma once

/* Starts a detached thread of our own, with every signal blocked. Returns 0 or an errno value. */
int hc_start_own_thread(void *(*routine)(void *));
