/* logs.h - what top's tests watch: logs whose every figure is known, and a live process. */
#pragma once

#include "support/known.h"

/* Its callers get no charge, so that heat is easy to work out. The half-life is 0.5 s. */
struct known_log open_log_for_top(const char *path);

/*
 * 2 s in `early`, then 1 s in `late`, which is called 80% from `left` and 20% from `right`. Each
 * fires 0.1 s in. The last flush is 0.2 s long, like all the others.
 */
void write_phases(const char *path, const char *early, const char *late);

/* Shell text that starts a spinning target after a launcher, and sets $pid once it runs. */
#define SPINNER                                                                                    \
    "timeout 50 sh -c 'echo $$ >ready; while [ ! -e stop ]; do "                                   \
    "i=0; while [ $i -lt 2000 ]; do i=$((i+1)); done; sleep 0.02; done' >out 2>err & "             \
    "while [ ! -s ready ]; do sleep 0.01; done; pid=$(cat ready); "
