/* startup.h - sets the library up in a process. */
#pragma once

/*
 * Does so unless that is done: a call may come before our constructor. Returns 0, or an errno value
 * if threads cannot be sampled. The ledger works either way.
 */
int hc_startup(void);
