#include "collector/unwind/live_bytes.h"

#include <errno.h>
#include <sys/uio.h>

enum { PAGE = 4096, MOST_BYTES_A_LOOK = 32 << 20 };

void hc_live_bytes_init(struct hc_live_bytes *live, pid_t pid)
{
    *live = (struct hc_live_bytes){
        .pid = pid,
        .pages = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .spans = g_ptr_array_new_with_free_func(g_free),
    };
}

void hc_live_bytes_clear(struct hc_live_bytes *live)
{
    g_hash_table_unref(live->pages);
    g_ptr_array_unref(live->spans);
}

void hc_live_bytes_end_look(struct hc_live_bytes *live)
{
    if (live->size == 0)
        return;
    g_hash_table_remove_all(live->pages);
    g_ptr_array_set_size(live->spans, 0);
    live->size = 0;
}

static char *copy_out(struct hc_live_bytes *live, uintptr_t address, size_t size)
{
    if (live->refusal || size > MOST_BYTES_A_LOOK - live->size)
        return NULL;

    struct iovec ours = {g_malloc(size), size};
    struct iovec theirs = {(void *)address, size};
    ssize_t copied = process_vm_readv(live->pid, &ours, 1, &theirs, 1, 0);

    live->size += size;
    if (copied == (ssize_t)size)
        return ours.iov_base;
    if (copied < 0 && (errno == EPERM || errno == EACCES || errno == ENOSYS))
        live->refusal = errno;
    g_free(ours.iov_base);
    return NULL;
}

const void *hc_live_bytes_at(struct hc_live_bytes *live, uintptr_t address, size_t size)
{
    size_t offset = address % PAGE;
    void *copy = NULL;

    if (size > PAGE - offset) {
        offset = address % sizeof address;
        copy = size < MOST_BYTES_A_LOOK ? copy_out(live, address - offset, offset + size) : NULL;
        g_ptr_array_add(live->spans, copy);
    } else if (!g_hash_table_lookup_extended(live->pages, (void *)(address - offset), NULL,
                                             &copy)) {
        copy = copy_out(live, address - offset, PAGE);
        g_hash_table_insert(live->pages, (void *)(address - offset), copy);
    }
    return copy ? (char *)copy + offset : NULL;
}
