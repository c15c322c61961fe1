/*
 * scripts.h - the ledger's objects for Python's functions, while `frames` is `script`.
 *
 * Each is a registered object that the library makes itself, at its first sample, and keeps for
 * good. It stands for a name, a file and a first line, so code that is made anew keeps its charge.
 * They are numbered from 1, and a Python frame's `module` holds the number, or 0.
 *
 * Signals: every function may run in a handler.
 */
#pragma once

#include "target/base/objects.h"

/* Needs the ledger lock. Finds or makes one, and returns its number; 0 if there is no room. */
uint32_t hc_script_number(const char *name, const char *file, int line);

/* The rest need no lock. */
hotcharge_code hc_script_code(uint32_t number);

/* A cache, so that a frame's strings are seldom read. Recalling gives 0 for a miss. */
void hc_script_remember(const struct hc_frame *frame, uint32_t number);
uint32_t hc_script_recall(const struct hc_frame *frame);
