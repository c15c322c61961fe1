/*
 * waiting.h - the waits that an API call may make and a handler may not.
 *
 * They poll, so that the handlers they wait for need no system call to end them. None is a
 * cancellation point.
 */
#pragma once

#include "target/triggers/own_ledger.h"

struct hc_ledger *hc_own_ledger_lock(void);

/* Waits for callbacks on other threads to return. */
void hc_wait_for_callbacks(void);

/* Waits for every handler that may be reading what was just withdrawn. */
void hc_wait_for_pins(void);
