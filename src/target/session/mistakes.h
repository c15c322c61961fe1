/* mistakes.h - tells the host, once for each, of a set-up that cannot do what it seems meant to. */
#pragma once

/*
 * Each speaks only while sampling: a host that sets one thing at a time may pass through any state
 * before. Neither may be called with a lock held, as the host's logger may run.
 */
void hc_warn_of_settings(void);
void hc_warn_of_unread_frames(void);

/* An ancestor has already warned of the present settings, if they need it. */
void hc_skip_settings_warning(void);

/* What the host has done. These are async-signal-safe. */
enum hc_host_step {
    HC_REGISTERED_CODE = 1,
    HC_OFFERED_FRAMES = 2, /* by a shadow stack, or at safepoints */
    HC_KNOWS_OF_FRAMES = 4 /* it has chosen guest frames, or has been told to */
};
void hc_note_host_step(enum hc_host_step step);
