/* binaries.c - builds small binaries, and asks binutils what is in them. */
#include "collector/symbols/binaries.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

struct hc_symbols *symbols;

static void set_up(void)
{
    g_unsetenv("DEBUGINFOD_URLS");
    symbols = hc_symbols_new();
}

static void tear_down(void)
{
    hc_symbols_free(symbols);
}

void use_symbols(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
}

struct range symbol_range(const char *file, const char *pattern)
{
    const char *line =
        shell("readelf -sW --sym-base=16 %s | awk '$8 ~ /^%s$/ { print $2, $3 }'", file, pattern)
            .out;
    struct range range = {0};
    ck_assert_msg(sscanf(line, "%" SCNx64 " %" SCNx64, &range.start, &range.size) == 2,
                  "no %s in %s", pattern, file);
    return range;
}

struct hc_loaded_module announcement(const char *file)
{
    static char path[PATH_MAX];
    static unsigned char build_id[64];
    g_autofree char *absolute = g_canonicalize_filename(file, NULL);
    g_strlcpy(path, absolute, sizeof path);

    const char *hex = shell("readelf -n %s | sed -n 's/.*Build ID: //p'", file).out;
    size_t size = 0;
    while (sscanf(hex + 2 * size, "%2hhx", &build_id[size]) == 1)
        size++;
    return (struct hc_loaded_module){.path = path, .build_id = build_id, .build_id_size = size};
}

struct hc_binary *capture_file(const char *file)
{
    struct hc_loaded_module module = announcement(file);
    return hc_symbols_capture(symbols, &module);
}

const struct hc_native_function *function_in(struct hc_binary *binary, struct range range)
{
    return hc_binary_function(binary, range.start + range.size / 2, range.start, range.size);
}

void assert_unnamed(struct hc_binary *binary, struct range range, const char *module)
{
    g_autofree char *name = g_strdup_printf("%s+0x%" PRIx64, module, range.start);
    ck_assert_str_eq(function_in(binary, range)->name, name);
}
