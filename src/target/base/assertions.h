/*
 * assertions.h - checks the library's invariants, in a build with --enable-assertions.
 *
 * Even that build ends its host only if HC_ASSERTIONS_ARE_FATAL is in the environment, as the tests
 * see to. So it does no harm if it is installed.
 *
 * Signals: every function may run in a handler.
 */
#pragma once

#ifdef HAVE_CONFIG_H
#include "config.h"
#endif

#include <stdbool.h>

/* In the order in which they are taken: see "Locks" in docs/architecture.md. */
enum hc_lock { HC_LOCK_DELIVERY, HC_LOCK_REGISTRY, HC_LOCK_LEDGER, HC_LOCKS };

#ifdef HC_WITH_ASSERTIONS

void hc_assertion_failed(const char *file, const char *function, const char *condition);
#define HC_ASSERT(condition)                                                                       \
    ((condition) ? (void)0 : hc_assertion_failed(__FILE__, __func__, #condition))

/* To be called just after taking a lock, and just before dropping it. */
void hc_note_lock(enum hc_lock lock, bool is_held);

/* These ask of the calling thread. */
bool hc_holds(enum hc_lock lock);
bool hc_may_wait_for(enum hc_lock lock);

#else

#define HC_ASSERT(condition) ((void)0)
#define hc_note_lock(lock, is_held) ((void)0)

#endif
