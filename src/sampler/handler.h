/* handler.h - the signal handler: one tick becomes a stack, a record, a charge, perhaps a trigger.
 */
#pragma once

#include <signal.h>

void hc_on_signal(int signal_number, siginfo_t *info, void *context);
