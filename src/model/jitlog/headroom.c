#include "model/jitlog/headroom.h"

#include <sys/mman.h>

enum { LEAST_SPARE_BYTES = 4 << 20 };

/*
 * GLib aborts when memory is refused, as under `ulimit -v`, and its arrays grow by doubling. So
 * each time that the model has grown by an eighth, ask the system whether it could double.
 */
bool hc_headroom_allows(struct hc_headroom *headroom, guint64 bytes)
{
    if (bytes < headroom->next_probe)
        return true;
    headroom->next_probe = bytes + bytes / 8;

    size_t spare = headroom->next_probe + LEAST_SPARE_BYTES;
    void *probe = mmap(NULL, spare, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return probe != MAP_FAILED && munmap(probe, spare) == 0;
}
