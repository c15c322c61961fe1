/* log_waits.h - writes a window's waits, with one op for all the threads that waited alike. */
#pragma once

#include "model/profile/emitter.h"

/* It bounds what a reader must make of a few bytes. */
enum { HC_MOST_THREADS_AN_OP = 1024 };

/* Their stacks and threads must have been defined. */
void hc_emit_waits(struct hc_emitter *emitter, const struct hc_window *window);
