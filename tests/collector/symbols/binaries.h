/* binaries.h - builds small binaries, and asks binutils what is in them. */
#pragma once

#include "collector/symbols/symbols.h"
#include "support/support.h"

#define PROGRAMS "\"$SOURCE_DIR\"/tests/collector/symbols/programs/"
#define SHAPES " -O2 -fPIC " PROGRAMS "shapes.c "
#define BUILD_SHAPES "gcc -shared -Wl,--build-id -o lib.so" SHAPES

#define must_run(...)                                                                              \
    do {                                                                                           \
        struct outcome ran = shell(__VA_ARGS__);                                                   \
        ck_assert_msg(ran.status == 0, "%.2000s", ran.err);                                        \
    } while (0)

struct range {
    uint64_t start;
    uint64_t size;
};

/* Made afresh for each test of a case that calls use_symbols(). */
extern struct hc_symbols *symbols;
void use_symbols(TCase *tests);

/* Of the first symbol whose whole name matches the pattern, in the order of the file's table. */
struct range symbol_range(const char *file, const char *pattern);

/* What a process would announce for the file, with no pid. Good until the next call. */
struct hc_loaded_module announcement(const char *file);
struct hc_binary *capture_file(const char *file);

const struct hc_native_function *function_in(struct hc_binary *binary, struct range range);

/* Checks that the range is named `module`+0xSTART. */
void assert_unnamed(struct hc_binary *binary, struct range range, const char *module);
