/*
 * run_end.h - decides when the report is due, and when the run is over.
 *
 * The report is printed when the first process ends. If nothing else lives on, the log is complete
 * and unlocked by the time that anyone is told so; otherwise it goes on until the last process
 * ends. With no log, the run ends with the report. The end of the duration cuts all that short, and
 * the processes run on without us.
 */
#pragma once

#include "collector/loop.h"

/* Works the loop until the report is printed and the last window is closed. */
void hc_follow_run(struct hc_loop *loop);
