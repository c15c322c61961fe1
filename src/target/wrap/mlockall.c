/*
 * mlockall.c - keeps our megabytes of address space out of the host's limit on locked memory.
 *
 * The kernel refuses MCL_CURRENT when the whole address space exceeds RLIMIT_MEMLOCK. Where only
 * our part makes it so, the host's mappings are locked one at a time.
 */
#include "target/wrap/mlockall.h"

#include "base/lazy_table.h"
#include "base/pages.h"
#include "target/base/own_maps.h"
#include "target/common/next.h"
#include "target/sampler/thread.h"
#include "target/session/session.h"

#include <errno.h>
#include <sys/param.h>
#include <sys/resource.h>

/* The linker's bounds of the library. */
extern char __ehdr_start[] __attribute__((visibility("hidden")));
extern char _end[] __attribute__((visibility("hidden")));

typedef void range_visitor(struct hc_mapped_range range, void *context);

static void visit_whole_pages(const void *start, size_t size, range_visitor *visit, void *context)
{
    if (start)
        visit((struct hc_mapped_range){(uintptr_t)start,
                                       roundup((uintptr_t)start + size, getpagesize())},
              context);
}

/* A few small mappings, such as the copy of libunwind, pass for the host's. */
static void visit_our_ranges(range_visitor *visit, void *context)
{
    visit_whole_pages(__ehdr_start, _end - __ehdr_start, visit, context);
    visit_whole_pages(hc_session_shared_memory(), sizeof(struct hc_channel), visit, context);
    for (const struct hc_lazy_table *table = hc_mapped_tables(); table; table = table->next)
        visit_whole_pages(table->start, table->size, visit, context);
    for (const struct hc_thread_state *thread = hc_all_threads; thread; thread = thread->next)
        visit_whole_pages(thread->memory, thread->memory_size, visit, context);
}

struct first_overlap {
    struct hc_mapped_range within;
    struct hc_mapped_range found; /* empty, at the end of `within`, until there is one */
};

static void keep_first_overlap(struct hc_mapped_range ours, void *context)
{
    struct first_overlap *search = context;

    if (ours.end > search->within.start && ours.start < search->found.start)
        search->found = ours;
}

struct host_visit {
    range_visitor *visit;
    void *context;
};

/* Neighbouring mappings merge, so one can be partly ours. */
static bool visit_hosts_parts(struct hc_mapped_range mapping, void *context)
{
    const struct host_visit *host = context;

    if ((intptr_t)mapping.start < 0) /* the vsyscall page, in the kernel's half */
        return true;
    while (mapping.start < mapping.end) {
        struct first_overlap search = {mapping, {mapping.end, mapping.end}};

        visit_our_ranges(keep_first_overlap, &search);
        if (search.found.start > mapping.start)
            host->visit((struct hc_mapped_range){mapping.start, search.found.start}, host->context);
        mapping.start = search.found.end;
    }
    return true;
}

/* False if there is no /proc. */
static bool visit_hosts_ranges(range_visitor *visit, void *context)
{
    return hc_visit_own_mappings(visit_hosts_parts, &(struct host_visit){visit, context});
}

static void add_size(struct hc_mapped_range range, void *total)
{
    *(size_t *)total += range.end - range.start;
}

/* As mlockall() does, this passes over what cannot be read in. */
static void lock_range(struct hc_mapped_range range, void *flags)
{
    syscall(SYS_mlock2, range.start, range.end - range.start, *(int *)flags);
}

static void unlock_range(struct hc_mapped_range range, void *unused)
{
    (void)unused;
    syscall(SYS_munlock, range.start, range.end - range.start);
}

static bool host_alone_fits_limit(void)
{
    struct rlimit limit;
    size_t size = 0;

    return getrlimit(RLIMIT_MEMLOCK, &limit) == 0 && visit_hosts_ranges(add_size, &size) &&
           size <= limit.rlim_cur;
}

/* Returns 0 or an errno value. */
static int lock_host_alone(int flags)
{
    int range_flags = flags & MCL_ONFAULT ? MLOCK_ONFAULT : 0;

    if (!host_alone_fits_limit())
        return ENOMEM;
    /* MCL_CURRENT alone also ends an earlier MCL_FUTURE, which only munlockall() can do here. */
    if (flags & MCL_FUTURE ? syscall(SYS_mlockall, flags & ~MCL_CURRENT) : syscall(SYS_munlockall))
        return errno;
    return visit_hosts_ranges(lock_range, &range_flags) ? 0 : ENOMEM;
}

int hc_lock_all_memory(int flags)
{
    int saved_errno = errno;
    int error = syscall(SYS_mlockall, flags) < 0 ? errno : 0;

    if (!error && flags & MCL_CURRENT)
        visit_our_ranges(unlock_range, NULL);
    if (error == ENOMEM)
        error = lock_host_alone(flags);
    if (!error && flags & MCL_FUTURE)
        hc_expect_locked_mappings();
    errno = error ? error : saved_errno;
    return error ? -1 : 0;
}

HC_WRAPPER int mlockall(int flags)
{
    return hc_lock_all_memory(flags);
}
