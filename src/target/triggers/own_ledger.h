/*
 * own_ledger.h - the process's ledger, with its objects and pending triggers, behind one lock.
 *
 * A handler never waits for the ledger lock. If it is locked, the handler leaves its sample in a
 * backlog, and whoever locks it next charges that first. So every sample is charged once and in
 * order, and the ledger itself stays plain single-threaded code.
 *
 * Signals:  every function may run in a handler. Those who may wait use common/waiting.h.
 * Ordering: locking acquires and unlocking releases.
 */
#pragma once

#include "base/frame.h"
#include "base/ledger.h"
#include "channel/panel.h"

void hc_own_ledger_init(void);

/* Returns the ledger, with ctl's orders obeyed and the backlog charged; or NULL if taken. */
struct hc_ledger *hc_own_ledger_try_lock(void);
void hc_own_ledger_unlock(void);

/*
 * While a fork is under way, hc_own_ledger_try_lock() fails, so that the child finds the ledger in
 * order. Only a caller that keeps the fork from going on may lock it, and `when_unlocked` lets it
 * go on.
 */
struct hc_ledger *hc_own_ledger_try_lock_during_fork(void (*when_unlocked)(void));
bool hc_own_ledger_awaits_fork(void);

/* Locks it in the fork's child, which must not yet charge the backlog or obey orders. */
bool hc_own_ledger_reclaim_in_child(void);

/* How many forks are under way, in the locked ledger. */
int hc_own_ledger_forks(void);
void hc_own_ledger_set_forks(int count);

/* Whether the calling thread has it locked: true only in a signal that interrupted it. */
bool hc_own_ledger_is_mine(void);

/* Charges the locked ledger, and fires what is due. False if the total would overflow. */
bool hc_own_ledger_charge(const struct hc_frame *innermost_first, int depth, double ms);

/* How many of a stack's innermost frames get any charge. Needs no lock. */
int hc_own_ledger_reach(void);

/* Charges now or through the backlog. False if that is full. */
bool hc_own_ledger_post(const struct hc_frame *innermost_first, int depth, double ms);

/* Changes a setting in the locked ledger, and logs the change. */
void hc_own_ledger_set(enum hc_setting_id id, double value);

/* Clears the locked ledger, drops pending triggers, and logs that. */
void hc_own_ledger_reset(void);

/* How many resets there have been. Needs no lock. */
uint32_t hc_own_ledger_resets(void);

/* A setting other than `total`, with no need for the ledger lock. */
double hc_own_ledger_setting(enum hc_setting_id id);

/* Takes orders from now on, and shows the settings on `panel` unless that is NULL. */
void hc_own_ledger_use_control(struct hc_control *control, struct hc_panel *panel);

void hc_own_ledger_after_fork(void);
