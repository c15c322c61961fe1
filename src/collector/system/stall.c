#include "collector/system/stall.h"

#include "collector/system/clock.h"

#include <poll.h>

/* Longer than the collector's own waits at the end of a run, and more than it uses when idle. */
enum { PATIENCE_MS = 1250, LEAST_WORK_MS = 10 };

bool hc_wait_unless_stalled(int fd, pid_t worker)
{
    struct pollfd done = {.fd = fd, .events = POLLIN};

    for (;;) {
        uint64_t before_ns = hc_process_cpu_ns(worker);

        if (poll(&done, 1, PATIENCE_MS) > 0)
            return true;
        if (hc_process_cpu_ns(worker) < before_ns + LEAST_WORK_MS * HC_NS_A_MS)
            return false;
    }
}
