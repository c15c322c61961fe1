/*
 * hot_lines.h - finds an object's hottest line in constant space, by Misra and Gries's method.
 *
 * A line with over a fifth of the time is never lost. Every function may run in a handler.
 */
#pragma once

#include <stdint.h>

enum { HC_LINES_KEPT = 4 };

/* All zero is empty. */
struct hc_hot_lines {
    struct hc_hot_line {
        uint32_t line;
        float lead_ms; /* its time, less what other lines have cancelled */
    } kept[HC_LINES_KEPT];
};

/* Line 0 is unknown, and is not counted. */
void hc_hot_lines_add(struct hc_hot_lines *lines, uint32_t line, double ms);

/* Returns 0 if no line has had a sample. */
uint32_t hc_hottest_line(const struct hc_hot_lines *lines);
