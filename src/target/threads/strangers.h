/* strangers.h - finds the threads that began without us, as after dlopen(), and has them sampled.
 */
#pragma once

/* Returns 0 or an errno value. */
int hc_strangers_invite(void);

void hc_strangers_after_fork(void);
