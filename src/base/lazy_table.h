/*
 * lazy_table.h - a large zeroed table that is mapped when it is first needed, and then kept.
 *
 * So a host pays, in address space and against its limits, only for the tables that it uses.
 *
 * Signals: every function may run in a handler, and keeps errno.
 */
#pragma once

#include <stdatomic.h>
#include <stddef.h>

/* Static, and all zero at first. */
struct hc_lazy_table {
    void *_Atomic start; /* NULL until it is mapped */
    size_t size;
    const struct hc_lazy_table *next;
};

/* Returns its start, having mapped it if need be; NULL if there is no room. Any thread may call. */
void *hc_lazy_table_map(struct hc_lazy_table *table, size_t size);

/* The list of those that are mapped. */
const struct hc_lazy_table *hc_mapped_tables(void);
