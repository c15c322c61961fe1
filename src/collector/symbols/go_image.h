/* go_image.h - finds in a Go program's file the tables that its runtime keeps for stack traces. */
#pragma once

#include <gelf.h>
#include <glib.h>
#include <stdbool.h>

/* The first word of the table, from Go 1.18 and from 1.20. */
#define HC_GO_1_18 0xfffffff0u
#define HC_GO_1_20 0xfffffff1u

/* The offsets are from the header itself. */
struct hc_go_header {
    uint32_t format;
    uint8_t zeros[2];
    uint8_t instruction_unit;
    uint8_t pointer_size;
    uint64_t function_count;
    uint64_t file_count;
    uint64_t unused;
    uint64_t names_offset;
    uint64_t units_offset;
    uint64_t files_offset;
    uint64_t values_offset;
    uint64_t functions_offset;
};

/* The bytes are copies, which run to the end of their section. Only the header has been checked. */
struct hc_go_image {
    struct hc_go_header header;
    uint64_t text; /* the address that functions are counted from */
    GBytes *table; /* .gopclntab, with its header */
    GBytes
        *extras; /* what else is known of each function, such as its inlined calls; may be empty */
};

/* False unless `elf`, which may be NULL, is of 64 bits and from Go 1.18 or later. */
bool hc_go_image_read(Elf *elf, struct hc_go_image *image);
void hc_go_image_clear(struct hc_go_image *image);
