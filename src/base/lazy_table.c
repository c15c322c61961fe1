#include "base/lazy_table.h"

#include "base/pages.h"

#include <errno.h>

static const struct hc_lazy_table *_Atomic mapped_tables;

static void map(struct hc_lazy_table *table, size_t size)
{
    char *start = hc_map(size);
    void *unmapped = NULL;

    if (!start)
        return;
    hc_keep_pages_small(start, start + size);
    if (!atomic_compare_exchange_strong(&table->start, &unmapped, start)) {
        syscall(SYS_munmap, start, size); /* another thread was quicker */
        return;
    }
    table->size = size;
    table->next = mapped_tables;
    while (!atomic_compare_exchange_weak(&mapped_tables, &table->next, table))
        continue;
}

void *hc_lazy_table_map(struct hc_lazy_table *table, size_t size)
{
    if (!table->start) {
        int saved_errno = errno;

        map(table, size);
        errno = saved_errno;
    }
    return table->start;
}

const struct hc_lazy_table *hc_mapped_tables(void)
{
    return mapped_tables;
}
