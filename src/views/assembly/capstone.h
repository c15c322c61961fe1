/*
 * capstone.h - libcapstone, loaded only when it is needed.
 *
 * Relocating its tables would slow the start of every other command.
 */
#pragma once

#include <capstone/capstone.h>
#include <glib.h>
#include <stdbool.h>

/* clang-format off */
#define HC_CAPSTONE_FUNCTIONS(each) \
    each(close) \
    each(disasm_iter) \
    each(free) \
    each(insn_group) \
    each(malloc) \
    each(open) \
    each(option)
/* clang-format on */

/* hc_capstone.open is cs_open, and so on, once hc_capstone_load() has succeeded. */
extern struct hc_capstone {
#define HC_CAPSTONE_POINTER(name) typeof(cs_##name) *(name);
    HC_CAPSTONE_FUNCTIONS(HC_CAPSTONE_POINTER)
} hc_capstone;

bool hc_capstone_load(GError **error);
