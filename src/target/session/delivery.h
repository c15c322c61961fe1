/* delivery.h - sets the callback, and runs it outside the signal. */
#pragma once

#include "target/triggers/triggers.h"

/* Returns 0 or an errno value. */
int hc_replace_callback(struct hc_callback wanted);

/* Runs the callbacks that now await this way of delivery, and returns how many. */
int hc_deliver_pending(enum hotcharge_delivery way);

/* Starts the child's delivery thread, if the callback wants one. */
void hc_delivery_after_fork(void);
