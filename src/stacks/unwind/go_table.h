/*
 * go_table.h - reads .gopclntab, the table of functions that Go's runtime keeps for stack traces.
 *
 * Even `-s -w` leaves it. Addresses are the file's. The formats are those of Go 1.18 and later.
 *
 * Signals: every function may run in a handler.
 * Trust:   every offset is checked, so damage gives no answer or a wrong one, and nothing worse.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The first word of the table, from Go 1.18 and from 1.20. */
#define HC_GO_1_18 0xfffffff0U
#define HC_GO_1_20 0xfffffff1U

/* Words of runtime.moduledata, the runtime's own record of where the table and the code lie. */
enum {
    HC_GO_TABLE_WORD = 0,
    HC_GO_NAMES_WORD = 1,
    HC_GO_TEXT_WORD = 22,
    HC_GO_EXTRAS_WORD_1_18 = 38,
    HC_GO_EXTRAS_WORD_1_20 = 40,
    HC_GO_MODULE_WORDS = 41,
};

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

/* One that is all zero holds no function. */
struct hc_go_table {
    const char *bytes;
    size_t size; /* may take in what follows it */
    struct hc_go_header header;
    uint64_t text; /* the address that functions are counted from */
};

/* A *series* gives a value for each of a function's instructions. Three of these are offsets of
 * such. */
struct hc_go_record {
    uint32_t start;
    uint32_t name;
    uint32_t unused[2];
    uint32_t frame_sizes;
    uint32_t files;
    uint32_t lines;
    uint32_t series_count;
    uint32_t first_file; /* of its compilation unit */
};

struct hc_go_function {
    const char *name;
    uint64_t start;
    uint64_t end;
    int32_t line;       /* of its definition; 0 before Go 1.20 */
    bool is_outermost;  /* of a goroutine, a thread or a signal's handler */
    bool changes_stack; /* at some point, so its frame sizes cannot be relied on */
    uint8_t extra_count;
    uint64_t offsets_at; /* in the table: those of its further series, then those of its extras */
    struct hc_go_record record;
};

/* A quick test of HC_GO_MODULE_WORDS words, which very little but a module's record passes. */
bool hc_may_be_go_module(const uint64_t *words);

/* `bytes` are those that `module` points at. `bias` leads from the file's addresses to its own. */
bool hc_go_table_open(struct hc_go_table *table, const uint64_t *module, uint64_t bias,
                      const void *bytes, size_t size);

bool hc_go_table_read(const struct hc_go_table *table, uint64_t offset, void *value, size_t size);

/* NULL unless a whole text, which is not empty, starts at `offset` in that part of the table. */
const char *hc_go_table_text(const struct hc_go_table *table, uint64_t part, uint32_t offset);

/* False for code that is not Go's, such as the C in a program with cgo. */
bool hc_go_table_find(const struct hc_go_table *table, uint64_t address,
                      struct hc_go_function *function);

/* A series' value at `offset` bytes into its function; negative if there is none. */
int32_t hc_go_table_value(const struct hc_go_table *table, uint32_t series_at, uint64_t offset);
