#include "target/threads/stack_bounds.h"

#include "stacks/arch/arch.h"
#include "target/sampler/thread.h"

#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <sys/param.h>
#include <sys/resource.h>

/* The kernel leaves at least this much unmapped below the main stack. */
enum { MAIN_STACK_GAP = 128 << 20 };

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
        size = MIN(limit.rlim_cur, MAIN_STACK_GAP);
        low = (char *)__libc_stack_end - size;
    } else if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &low, &size);
        pthread_attr_destroy(&attributes);
    }
    return (struct hc_stack_bounds){(uintptr_t)low, (uintptr_t)low + size};
}

/* Each line of /proc/self/maps begins with "START-END ". Returns 0 if none has the address. */
static uintptr_t start_of_mapping(uintptr_t address)
{
    enum { START, END, REST } part = START;
    uintptr_t range[REST] = {0};
    uintptr_t found = 0;
    char text[512];
    long maps = syscall(SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC);

    for (long size; !found && (size = syscall(SYS_read, maps, text, sizeof text)) > 0;) {
        for (const char *next = text; next < text + size && !found; next++) {
            if (*next == '\n') {
                found = range[START] <= address && address < range[END] ? range[START] : 0;
                range[START] = range[END] = 0;
                part = START;
            } else if (part != REST && (*next == '-' || *next == ' ')) {
                part++;
            } else if (part != REST) {
                range[part] = range[part] << 4 | (*next <= '9' ? *next - '0' : *next - 'a' + 10);
            }
        }
    }
    if (maps >= 0)
        syscall(SYS_close, maps);
    return found;
}

struct hc_stack_bounds hc_stack_of_interrupted_thread(void)
{
    if (gettid() == hc_own_pid)
        return hc_stack_of_this_thread();

    uintptr_t high = (uintptr_t)pthread_self();
    uintptr_t low = start_of_mapping(high);
    return hc_stack_of_new_thread(low ? high - low : 0);
}
