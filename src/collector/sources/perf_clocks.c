#include "collector/sources/perf_clocks.h"

#include "stacks/arch/arch.h"

#include <errno.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    LARGEST_STACK_COPY = 65528, /* the kernel's limit */
    LEAST_SAMPLES_IN_A_RING = 16,
    SPARE_DESCRIPTORS = 256, /* for logs, modules and /proc */
    HIGHEST_USABLE_PARANOIA = 2,
};

/* PERF_FORMAT_LOST, which headers before Linux 6.0 lack. */
enum { READ_LOSSES = 1 << 4 };

static int try_event(pid_t tid, bool sees_kernel, uint64_t read_format)
{
    struct perf_event_attr attributes = hc_perf_attributes(PERF_COUNT_SW_TASK_CLOCK);

    attributes.disabled = true;
    attributes.exclude_kernel = !sees_kernel;
    attributes.read_format = read_format;

    int descriptor = hc_perf_open(&attributes, tid, -1);
    if (descriptor < 0)
        return errno;
    close(descriptor);
    return 0;
}

int hc_perf_probe(pid_t tid)
{
    return try_event(tid, false, 0);
}

void hc_perf_clocks_init(struct hc_perf_clocks *clocks, const struct hc_perf_rings *rings,
                         uint64_t period_ns)
{
    struct perf_event_attr attributes = hc_perf_attributes(PERF_COUNT_SW_TASK_CLOCK);

    attributes.sample_period = period_ns;
    attributes.sample_type |=
        PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    attributes.exclude_callchain_kernel = true;
    attributes.sample_regs_user = HC_PERF_REGISTERS;
    attributes.sample_stack_user = MIN(rings->size / LEAST_SAMPLES_IN_A_RING, LARGEST_STACK_COPY);
    attributes.exclude_kernel = try_event(0, true, 0) != 0;
    attributes.read_format = try_event(0, false, READ_LOSSES) == 0 ? READ_LOSSES : 0;
    attributes.inherit = attributes.task = true;
    attributes.mmap = attributes.mmap2 = true;
    attributes.comm = attributes.comm_exec = true;
    *clocks = (struct hc_perf_clocks){.rings = rings,
                                      .attributes = attributes,
                                      .events = g_array_new(FALSE, FALSE, sizeof(struct pollfd))};
}

static void close_from(struct hc_perf_clocks *clocks, guint first)
{
    for (guint i = first; i < clocks->events->len; i++)
        close(g_array_index(clocks->events, struct pollfd, i).fd);
    g_array_set_size(clocks->events, first);
}

void hc_perf_clocks_clear(struct hc_perf_clocks *clocks)
{
    close_from(clocks, 0);
    g_array_unref(clocks->events);
}

static bool is_spare(int descriptor)
{
    struct rlimit limit;

    return getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
           (rlim_t)descriptor >= limit.rlim_cur - MIN(SPARE_DESCRIPTORS, limit.rlim_cur / 2);
}

static int start_on(struct hc_perf_clocks *clocks, pid_t tid, const struct hc_perf_ring *ring)
{
    struct pollfd event = {.fd = hc_perf_open(&clocks->attributes, tid, ring->processor)};

    if (event.fd < 0)
        return errno;
    g_array_append_val(clocks->events, event);
    if (is_spare(event.fd))
        return EMFILE;
    return ioctl(event.fd, PERF_EVENT_IOC_SET_OUTPUT, ring->descriptor) < 0 ? errno : 0;
}

int hc_perf_clocks_start(struct hc_perf_clocks *clocks, pid_t tid)
{
    guint first = clocks->events->len;
    int error = 0;

    for (int i = 0; i < clocks->rings->count && !error; i++)
        error = start_on(clocks, tid, &clocks->rings->each[i]);
    if (error)
        close_from(clocks, first);
    return error;
}

/* With those of its heirs. */
static uint64_t lost_by(int event)
{
    struct {
        uint64_t time_ns, lost;
    } counts;

    return read(event, &counts, sizeof counts) == sizeof counts ? counts.lost : 0;
}

uint64_t hc_perf_clocks_lost(const struct hc_perf_clocks *clocks)
{
    uint64_t lost = clocks->lost_by_closed;

    for (guint i = 0; i < clocks->events->len; i++)
        lost += lost_by(g_array_index(clocks->events, struct pollfd, i).fd);
    return lost;
}

void hc_perf_clocks_close_ended(struct hc_perf_clocks *clocks)
{
    struct pollfd *events = (struct pollfd *)clocks->events->data;

    if (poll(events, clocks->events->len, 0) <= 0)
        return;
    for (guint i = clocks->events->len; i-- > 0;) {
        if (events[i].revents & POLLHUP) {
            clocks->lost_by_closed += lost_by(events[i].fd);
            close(events[i].fd);
            g_array_remove_index_fast(clocks->events, i);
        }
    }
}

static int read_paranoia(void)
{
    g_autofree char *text = NULL;

    return g_file_get_contents("/proc/sys/kernel/perf_event_paranoid", &text, NULL, NULL)
               ? (int)g_ascii_strtoll(text, NULL, 10)
               : 0;
}

char *hc_perf_refusal_text(int error)
{
    bool is_denied = error == EACCES || error == EPERM;
    bool is_filtered = prctl(PR_GET_SECCOMP) == SECCOMP_MODE_FILTER;
    int paranoia = read_paranoia();

    /* The setting gives EACCES, and a container's filter as a rule one of the other two. */
    if (is_denied && paranoia > HIGHEST_USABLE_PARANOIA && (error == EACCES || !is_filtered))
        return g_strdup_printf("perf events are denied, as kernel.perf_event_paranoid is %d; allow "
                               "them with `sudo sysctl kernel.perf_event_paranoid=2`, or run as "
                               "root (CAP_PERFMON, and on some kernels CAP_SYS_ADMIN)",
                               paranoia);
    if (is_filtered && (is_denied || error == ENOSYS))
        return g_strdup("perf events are denied, most likely by a seccomp filter, as in a "
                        "container; start that with `--cap-add PERFMON` (CAP_PERFMON), or allow "
                        "perf_event_open in its filter, or attach from the host. "
                        "kernel.perf_event_paranoid must be 2 or less, too");
    if (is_denied)
        return g_strdup_printf("perf events are denied (%s); they need kernel.perf_event_paranoid "
                               "at 2 or less, or CAP_PERFMON, and the consent of any security "
                               "module, such as SELinux",
                               g_strerror(error));
    if (error == ENOSYS || error == ENOENT || error == ENODEV)
        return g_strdup("this kernel or sandbox has no perf events (CONFIG_PERF_EVENTS)");
    if (error == ENOMEM)
        return g_strdup("perf events may lock no more memory; raise `ulimit -l`, or "
                        "kernel.perf_event_mlock_kb");
    if (error == EMFILE)
        return g_strdup("perf events need a descriptor for each thread and processor; raise "
                        "`ulimit -Hn`");
    return g_strdup_printf("perf events failed: %s", g_strerror(error));
}
