/* handler.h - turns one clock signal into a stack, a record, a charge, and perhaps a trigger. */
#pragma once

#include <signal.h>

void hc_on_signal(int signal_number, siginfo_t *info, void *context);
