/* maps.h - reads another process's /proc/PID/maps. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* A line of it, or what a perf record says of a new mapping. */
struct hc_maps_line {
    uint64_t start;
    uint64_t end;
    uint64_t offset;
    uint64_t inode;   /* 0 if no file is mapped */
    const char *path; /* as the kernel writes it; may be empty */
};

enum hc_maps_choice { HC_MAPS_ALL, HC_MAPS_CODE };

/* `line` lasts until it returns. Returns whether to go on. */
typedef bool hc_maps_visitor(const struct hc_maps_line *line, void *context);

/* In order of address. Returns false, with errno set, if the process is gone or hidden. */
bool hc_visit_maps(pid_t pid, enum hc_maps_choice choice, hc_maps_visitor *visit, void *context);

bool hc_maps_line_is_deleted(const struct hc_maps_line *line);

/* Without the mark of a deleted file. The caller frees it. */
char *hc_maps_line_path(const struct hc_maps_line *line);
