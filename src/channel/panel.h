/*
 * panel.h - where a process shows its settings, and where `hotcharge ctl` leaves it requests.
 *
 * Ordering: a wanted value is stored before its bit is set in `requests`, and the process shows the
 *           new value before it clears the bit; so a reader always finds the latest in one of them.
 */
#pragma once

#include "base/settings.h"

#include <stdatomic.h>
#include <stdint.h>
#include <sys/types.h>

/* Bit N asks for setting N. */
enum { HC_REQUEST_RESET = 1 << HC_NUMERIC_SETTINGS };

struct hc_panel {
    _Atomic int32_t pid; /* 0 for one that was never used */
    _Atomic uint32_t requests;
    _Atomic uint32_t is_paused;
    _Atomic double settings[HC_NUMERIC_SETTINGS];
    _Atomic double wanted[HC_NUMERIC_SETTINGS];
};

enum { HC_PANELS = 2048 };

/* Takes a panel whose process has ended, or returns NULL if none is near. May set errno. */
struct hc_panel *hc_panel_claim(struct hc_panel panels[HC_PANELS], pid_t pid);

struct hc_panel *hc_panel_find(struct hc_panel panels[HC_PANELS], pid_t pid);

/* Whether a setting can be changed from outside its process. */
bool hc_panel_can_set(enum hc_setting_id id);
