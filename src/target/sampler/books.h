/*
 * books.h - the process's ledger, with its objects and pending triggers, behind one lock.
 *
 * A handler never waits for the books. If they are taken it leaves its sample in a backlog, and
 * whoever opens them next charges that first. So every sample is charged once and in order, and
 * the ledger itself stays plain single-threaded code.
 *
 * Signals:  every function may run in a handler. Those who may wait use library/waiting.h.
 * Ordering: opening acquires and closing releases, as with any lock.
 */
#pragma once

#include "base/frame.h"
#include "base/ledger.h"
#include "channel/panel.h"

void hc_books_init(void);

/* Returns the ledger, with the panel's requests met and the backlog charged; or NULL if taken. */
struct hc_ledger *hc_books_try_open(void);
void hc_books_close(void);

/*
 * While a fork is under way, hc_books_try_open() fails, so that the child finds the books in order.
 * Only a caller that keeps the fork from going on may open them, and `when_closed` lets it go on.
 */
struct hc_ledger *hc_books_try_open_during_fork(void (*when_closed)(void));
bool hc_books_await_fork(void);

/* Opens them in the fork's child, which must not yet charge the backlog or meet requests. */
bool hc_books_reclaim_in_child(void);

/* How many forks are under way, in open books. */
int hc_books_forks(void);
void hc_books_set_forks(int count);

/* Whether the calling thread has them open: true only in a signal that interrupted it. */
bool hc_books_are_mine(void);

/* Charges open books, and fires what is due. False if the total would overflow. */
bool hc_books_charge(const struct hc_frame *innermost_first, int depth, double ticks);

/* Charges now or through the backlog. False if that is full. */
bool hc_books_post(const struct hc_frame *innermost_first, int depth, double ticks);

/* Changes a setting in open books, and logs the change. */
void hc_books_set(enum hc_setting_id id, double value);

/* Clears open books, drops pending triggers, and logs that. */
void hc_books_reset(void);

/* How many resets there have been. Needs no books. */
uint32_t hc_books_resets(void);

/* A setting other than `total`, with no need for the books. */
double hc_books_setting(enum hc_setting_id id);

/* Shows the settings on `panel`, which may be NULL, and takes requests from it from now on. */
void hc_books_use_panel(struct hc_panel *panel);

/* Whether the user has asked that samples be discarded. Needs no books. */
bool hc_books_are_paused(void);

void hc_books_after_fork(void);
