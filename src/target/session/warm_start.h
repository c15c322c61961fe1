/* warm_start.h - holds the warm list, and matches registered objects against it. */
#pragma once

#include "target/base/objects.h"
#include "target/session/environment.h"

/* At start-up, before this run's log is opened. */
void hc_warm_start_prepare(const struct hc_environment *environment);

/* Reads the setting's file, the first time: a process that registers nothing has no use for it. */
void hc_warm_start_load_setting(void);

/* Takes the place of any earlier list. Returns its length, or a negative errno value. */
int hc_warm_start_load(const char *path);

/* For an object that has just been registered. Needs the ledger lock. */
void hc_warm_start_match(struct hc_ledger *ledger, struct hc_object_state *object);
