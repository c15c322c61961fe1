/*
 * panel.h - where processes show their settings, and where `hotcharge ctl` leaves them orders.
 *
 * An order goes to the whole tree or to one process's panel. Orders are numbered and never taken
 * down, so a process that starts later finds them, and of two about one subject the later wins.
 *
 * Ordering: an order's value is stored before its number, and both before `orders_posted` grows.
 *           A process shows a new value before it marks the order as obeyed; so a reader always
 *           finds the latest value in the order or in `settings`.
 */
#pragma once

#include "base/settings.h"

#include <stdatomic.h>
#include <stdint.h>
#include <sys/types.h>

/* The subject of an order is a setting's id, or the reset. */
enum { HC_SUBJECT_RESET = HC_NUMERIC_SETTINGS, HC_SUBJECTS };

struct hc_order {
    _Atomic uint32_t number; /* 0 if there has been none */
    _Atomic double value;
};

struct hc_panel {
    _Atomic int32_t pid; /* 0 for one that was never used */
    _Atomic uint32_t obeyed[HC_SUBJECTS];
    _Atomic double settings[HC_NUMERIC_SETTINGS];
    struct hc_order orders[HC_SUBJECTS];
};

enum { HC_PANELS = 2048 };

struct hc_control {
    _Atomic uint32_t orders_numbered;
    _Atomic uint32_t orders_posted;
    _Atomic uint32_t profile_has_ended; /* its duration is over, and nobody reads the ring */
    _Atomic uint64_t first_resume_ns;   /* on ctl's CLOCK_MONOTONIC; 0 before it */
    struct hc_order tree_orders[HC_SUBJECTS];
    struct hc_panel panels[HC_PANELS];
    _Atomic uint64_t discarded_ns; /* the CPU time of samples that came to paused processes */
};

/* Takes a panel whose process has ended, or returns NULL if none is near. May set errno. */
struct hc_panel *hc_panel_claim(struct hc_control *control, pid_t pid);

struct hc_panel *hc_panel_find(struct hc_control *control, pid_t pid);

/* Whether a setting can be changed from outside its process. */
bool hc_panel_can_set(enum hc_setting_id id);

/* To the owner of `panel`, or to the whole tree if that is NULL. */
void hc_order_post(struct hc_control *control, struct hc_panel *panel, int subject, double value);

/* The later of the tree's order and the panel's. `panel` may be NULL. */
const struct hc_order *hc_order_in_force(const struct hc_control *control,
                                         const struct hc_panel *panel, int subject);
