#include "collector/sources/perf_rings.h"

#include <errno.h>
#include <glib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

enum { LARGEST_RING = 4 << 20, SMALLEST_RING = 64 << 10, MOST_BYTES_IN_ALL = 128 << 20 };

struct perf_event_attr hc_perf_attributes(uint64_t software_event)
{
    return (struct perf_event_attr){
        .size = sizeof(struct perf_event_attr),
        .type = PERF_TYPE_SOFTWARE,
        .config = software_event,
        .sample_type = HC_PERF_ORIGIN_FIELDS,
        .sample_id_all = true,
        .exclude_kernel = true,
        .exclude_hv = true,
        .use_clockid = true,
        .clockid = CLOCK_MONOTONIC,
    };
}

int hc_perf_open(struct perf_event_attr *attributes, int tid, int processor)
{
    return (int)syscall(SYS_perf_event_open, attributes, tid, processor, -1, PERF_FLAG_FD_CLOEXEC);
}

static void unmap_all(struct hc_perf_rings *rings)
{
    for (int i = 0; i < rings->count; i++)
        if (rings->each[i].page)
            munmap(g_steal_pointer(&rings->each[i].page), getpagesize() + rings->size);
}

static bool map_all(struct hc_perf_rings *rings)
{
    for (int i = 0; i < rings->count; i++) {
        void *page = mmap(NULL, getpagesize() + rings->size, PROT_READ | PROT_WRITE, MAP_SHARED,
                          rings->each[i].descriptor, 0);

        if (page == MAP_FAILED) {
            unmap_all(rings);
            return false;
        }
        rings->each[i].page = page;
    }
    return true;
}

/* A ring belongs to an idle event of our own, which outlasts every followed thread. */
static bool open_owners(struct hc_perf_rings *rings, int processors)
{
    struct perf_event_attr attributes = hc_perf_attributes(PERF_COUNT_SW_DUMMY);

    /* What a record tells of, such as a new process or Python's frames, may soon be gone. */
    attributes.watermark = true;
    attributes.wakeup_watermark = 1;
    for (int processor = 0; processor < processors; processor++) {
        int descriptor = hc_perf_open(&attributes, getpid(), processor);

        if (descriptor >= 0)
            rings->each[rings->count++] = (struct hc_perf_ring){processor, descriptor, NULL};
        else if (errno != ENODEV) /* it is offline */
            return false;
    }
    return rings->count > 0;
}

static bool map_largest(struct hc_perf_rings *rings)
{
    for (rings->size = LARGEST_RING; rings->size >= SMALLEST_RING; rings->size /= 2)
        if (rings->size * rings->count <= MOST_BYTES_IN_ALL && map_all(rings))
            return true;
    errno = ENOMEM;
    return false;
}

bool hc_perf_rings_open(struct hc_perf_rings *rings)
{
    int processors = get_nprocs_conf();

    *rings = (struct hc_perf_rings){.each = g_new(struct hc_perf_ring, processors),
                                    .unwrapped = g_malloc(UINT16_MAX)};
    if (open_owners(rings, processors) && map_largest(rings))
        return true;

    int error = errno;
    hc_perf_rings_close(rings);
    errno = error;
    return false;
}

void hc_perf_rings_close(struct hc_perf_rings *rings)
{
    unmap_all(rings);
    for (int i = 0; i < rings->count; i++)
        close(rings->each[i].descriptor);
    g_free(rings->each);
    g_free(rings->unwrapped);
}

/* `offset` is from the ring's first unread byte. */
static const void *place_in(const struct hc_perf_rings *rings, int ring, size_t offset)
{
    const struct perf_event_mmap_page *page = rings->each[ring].page;

    return (const char *)page + getpagesize() + (page->data_tail + offset) % rings->size;
}

/* Records are whole words, so neither a header nor a word goes round the end. */
static uint64_t time_of_next(const struct hc_perf_rings *rings, int ring)
{
    const struct perf_event_mmap_page *page = rings->each[ring].page;

    /* Acquire, as the kernel writes a record before it moves the head. */
    if (__atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE) == page->data_tail)
        return UINT64_MAX;

    const struct perf_event_header *record = place_in(rings, ring, 0);
    size_t origin = record->type == PERF_RECORD_SAMPLE
                        ? sizeof *record
                        : record->size - sizeof(struct hc_perf_origin);
    return *(const uint64_t *)place_in(rings, ring,
                                       origin + offsetof(struct hc_perf_origin, time_ns));
}

/* Returns -1 if all are empty. The second look finds a cause that came during the first. */
static int ring_with_earliest(const struct hc_perf_rings *rings)
{
    uint64_t earliest_ns = UINT64_MAX;
    int found = -1;

    for (int i = 0; i < 2 * rings->count; i++) {
        uint64_t time_ns = time_of_next(rings, i % rings->count);

        if (time_ns < earliest_ns) {
            earliest_ns = time_ns;
            found = i % rings->count;
        }
    }
    return found;
}

static const struct perf_event_header *next_record(struct hc_perf_rings *rings, int ring)
{
    const struct perf_event_header *record = place_in(rings, ring, 0);
    size_t to_end = rings->size - rings->each[ring].page->data_tail % rings->size;

    if (record->size <= to_end)
        return record;
    memcpy(mempcpy(rings->unwrapped, record, to_end), place_in(rings, ring, to_end),
           record->size - to_end);
    return rings->unwrapped;
}

static struct hc_perf_origin origin_of(const struct perf_event_header *record)
{
    const struct hc_perf_origin *end = (const void *)((const char *)record + record->size);

    return record->type == PERF_RECORD_SAMPLE ? *(const struct hc_perf_origin *)(record + 1)
                                              : end[-1];
}

static void free_record(struct hc_perf_rings *rings, int ring, size_t size)
{
    struct perf_event_mmap_page *page = rings->each[ring].page;
    uint64_t old_tail = page->data_tail;

    /* Only then may the kernel write over it. The head is read after, so no overflow slips by. */
    __atomic_store_n(&page->data_tail, old_tail + size, __ATOMIC_SEQ_CST);
    rings->may_have_overflowed |=
        __atomic_load_n(&page->data_head, __ATOMIC_SEQ_CST) - old_tail > rings->size / 4 * 3;
}

bool hc_perf_rings_read(struct hc_perf_rings *rings, hc_perf_visitor *visit, void *context)
{
    for (size_t read = 0; read < rings->size * rings->count;) {
        int ring = ring_with_earliest(rings);

        if (ring < 0)
            return false;

        const struct perf_event_header *record = next_record(rings, ring);
        visit(record, origin_of(record), ring, context);
        read += record->size;
        free_record(rings, ring, record->size);
    }
    return true;
}
