#include "target/base/own_maps.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Each line of /proc/self/maps begins with "START-END ". */
bool hc_visit_own_mappings(hc_mapping_visitor *visit, void *context)
{
    enum { START, END, REST } part = START;
    uintptr_t range[REST] = {0};
    bool goes_on = true;
    char text[512];
    long maps = syscall(SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC);

    if (maps < 0)
        return false;
    for (long size; goes_on && (size = syscall(SYS_read, maps, text, sizeof text)) > 0;) {
        for (const char *next = text; next < text + size && goes_on; next++) {
            if (*next == '\n') {
                goes_on = visit((struct hc_mapped_range){range[START], range[END]}, context);
                range[START] = range[END] = 0;
                part = START;
            } else if (part != REST && (*next == '-' || *next == ' ')) {
                part++;
            } else if (part != REST) {
                range[part] = range[part] << 4 | (*next <= '9' ? *next - '0' : *next - 'a' + 10);
            }
        }
    }
    syscall(SYS_close, maps);
    return true;
}
