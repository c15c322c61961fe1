/* go_image.h - copies out of a Go program's file the tables that its runtime keeps. */
#pragma once

#include "stacks/unwind/go_table.h"

#include <gelf.h>
#include <glib.h>

struct hc_go_image {
    struct hc_go_table table;
    GBytes *table_bytes;
    GBytes
        *extras; /* what else is known of each function, such as its inlined calls; may be empty */
};

/* Leaves `image` alone unless `elf`, which may be NULL, is of 64 bits and from Go 1.18 or later. */
bool hc_go_image_read(Elf *elf, struct hc_go_image *image);

/* Accepts one that is all zero. */
void hc_go_image_clear(struct hc_go_image *image);
