/* early.c - a library whose constructor runs a thread before the profiler's own has run. */
#include "threads.h"

__attribute__((constructor)) static void on_load(void)
{
    join(start(NULL, do_work));
}
