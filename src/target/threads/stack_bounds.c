#include "target/threads/stack_bounds.h"

#include "stacks/arch/arch.h"
#include "target/base/own_maps.h"
#include "target/sampler/thread.h"

#include <link.h>
#include <pthread.h>
#include <sys/param.h>
#include <sys/resource.h>

/* glibc's descriptor of a thread, with its reserve of thread-local data, is smaller than this. */
enum { DESCRIPTOR_ROOM = 8192 };

extern void *__libc_stack_end;

/* No less than the part of a new thread's stack that lies above pthread_self(). */
static size_t room_above_frames = DESCRIPTOR_ROOM;

static int add_thread_local_data(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    for (int i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_TLS)
            room_above_frames += module->dlpi_phdr[i].p_memsz + 2 * module->dlpi_phdr[i].p_align;
    return 0;
}

void hc_stack_bounds_init(void)
{
    if (HC_TLS_IS_ABOVE_THREAD)
        dl_iterate_phdr(add_thread_local_data, NULL);
}

struct hc_stack_bounds hc_stack_of_new_thread(size_t size)
{
    uintptr_t high = (uintptr_t)pthread_self();

    return (struct hc_stack_bounds){high - size + MIN(room_above_frames, size), high};
}

struct hc_stack_bounds hc_stack_of_this_thread(void)
{
    struct rlimit limit = {0};
    pthread_attr_t attributes;
    void *low = NULL;
    size_t size = 0;

    /* For the main thread, pthread_getattr_np() would read /proc/self/maps. */
    if (gettid() == hc_own_pid && getrlimit(RLIMIT_STACK, &limit) == 0) {
        size = MIN(limit.rlim_cur, HC_MAIN_STACK_GAP);
        low = (char *)__libc_stack_end - size;
    } else if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &low, &size);
        pthread_attr_destroy(&attributes);
    }
    return (struct hc_stack_bounds){(uintptr_t)low, (uintptr_t)low + size};
}

struct start_search {
    uintptr_t address;
    uintptr_t start;
};

static bool search_mapping(struct hc_mapped_range mapping, void *context)
{
    struct start_search *search = context;

    if (mapping.start <= search->address && search->address < mapping.end)
        search->start = mapping.start;
    return search->start == 0;
}

/* Returns 0 if none has the address. */
static uintptr_t start_of_mapping(uintptr_t address)
{
    struct start_search search = {.address = address};

    hc_visit_own_mappings(search_mapping, &search);
    return search.start;
}

struct hc_stack_bounds hc_stack_of_interrupted_thread(void)
{
    if (gettid() == hc_own_pid)
        return hc_stack_of_this_thread();

    uintptr_t high = (uintptr_t)pthread_self();
    uintptr_t low = start_of_mapping(high);
    return hc_stack_of_new_thread(low ? high - low : 0);
}
