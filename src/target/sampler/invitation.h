/*
 * invitation.h - how a thread that we have no record of comes to have one.
 *
 * Only a thread itself can take its record. So a timer on its CPU clock signals it once, which
 * never ends a sleep, and the handler hands that signal to threads/strangers.c.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>

#define HC_INVITATION_COOKIE ((void *)0x686f74696e76)

static inline bool hc_is_invitation(const siginfo_t *info)
{
    return info->si_code == SI_TIMER && info->si_value.sival_ptr == HC_INVITATION_COOKIE;
}
