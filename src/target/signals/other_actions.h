/*
 * other_actions.h - adapts the host's actions for signals other than ours, so that their handlers
 * are sampled. The host reads back what it set.
 *
 * Signals: every function is async-signal-safe.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>

/* As sigaction(). */
int hc_other_action_set(int signal_number, const struct sigaction *action, struct sigaction *old);

/* After libc's signal() has set an action. Turns what that returned into the host's handler. */
sighandler_t hc_other_action_replaced(int signal_number, sighandler_t previous);

/* Brings every action up to date, after a change in how the host uses our signal. */
void hc_other_actions_adapt(void);

/* Gives the kernel every action as the host set it. */
void hc_other_actions_restore(void);

/* For a host whose alternate stack has no room for our signal on top of one of its own. */
void hc_other_actions_expect_tight_stack(void);

/* Whether some handler that should block every signal runs with ours let in. */
bool hc_full_handler_masks_are_opened(void);
