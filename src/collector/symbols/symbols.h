/*
 * symbols.h - names and source lines for native code.
 *
 * A module's file is captured as soon as it is announced, so that its names outlive the file and
 * the process. All reading is put off until a lookup needs it: the symbol table for a function,
 * DWARF only for a source line.
 *
 * hc_symbols_capture() may run on any thread, at any time. Lookups and releases belong to one
 * thread. What a lookup returns lives as long as its binary. Strings hold the file's bytes as they
 * are, so they need not be UTF-8.
 */
#pragma once

#include "collector/symbols/lookups.h"

#include <stdbool.h>

struct hc_symbols;
struct hc_elf_file;
struct hc_fetch_watcher;

/* An executable or shared library, however many processes load it. */
struct hc_binary;

struct hc_symbols *hc_symbols_new(void);
void hc_symbols_free(struct hc_symbols *symbols);

/*
 * Never fails: a module whose file cannot be found is named by address, or from a debug file.
 * The caller gets a hold on the result.
 */
struct hc_binary *hc_symbols_capture(struct hc_symbols *symbols,
                                     const struct hc_loaded_module *module);

/* A binary with no hold is *idle*. It stays a while, as a program that has ended often runs again.
 */
struct hc_binary *hc_binary_hold(struct hc_binary *binary);
void hc_binary_release(struct hc_binary *binary);

/* Frees the binaries that have been idle too long, or are too many. */
void hc_symbols_drop_idle(struct hc_symbols *symbols);

/*
 * On the lookups' thread: frees indexes of debug data that have not been used since that time, of
 * hc_monotonic_us(). What lookups have returned stays valid. Returns whether any was freed.
 */
bool hc_symbols_close_units(struct hc_symbols *symbols, int64_t unused_since_us);

/* Has `on_drop`, which may be NULL, called before an idle binary is freed. */
typedef void hc_binary_drop_fn(struct hc_binary *binary, void *context);
void hc_symbols_watch_drops(struct hc_symbols *symbols, hc_binary_drop_fn *on_drop, void *context);

/* From any thread: asks no more servers, and leaves the lines in separate files unread. */
void hc_symbols_hurry(struct hc_symbols *symbols);

/* `watcher` must outlast all lookups. */
void hc_symbols_watch_fetches(struct hc_symbols *symbols, const struct hc_fetch_watcher *watcher);

/* The best path known when it was first captured, and its last component. Never empty. */
const char *hc_binary_path(const struct hc_binary *binary);
const char *hc_binary_name(const struct hc_binary *binary);

/* In lower-case hex; NULL if it has none. */
const char *hc_binary_build_id(const struct hc_binary *binary);

/* NULL if it was not found. */
const struct hc_elf_file *hc_binary_file(const struct hc_binary *binary);

/* Tells builds apart where there is no build id: see hc_machine_code_crc(). It is read once. */
uint32_t hc_binary_code_crc(struct hc_binary *binary);

/*
 * The function at `address`, which lies in the given unwind-table range; `range_size` is 0 for
 * code that has none. Addresses are the file's: the process's, less the bias. Never NULL.
 */
const struct hc_native_function *hc_binary_function(struct hc_binary *binary, uint64_t address,
                                                    uint64_t range_start, uint64_t range_size);

/* The range of the symbol at `address`, such as a cold part's own. Empty if there is none. */
struct hc_address_range hc_binary_symbol_range(struct hc_binary *binary, uint64_t address);

/* Where one of this binary's functions is defined. Reads DWARF. */
struct hc_source_line hc_binary_declaration(struct hc_binary *binary,
                                            const struct hc_native_function *function);

/*
 * The source lines of `address`, innermost first: one for each inlined function that it is in,
 * then one in the function that holds them all, whose `function` is NULL. A chain longer than
 * `capacity` loses its innermost lines. Returns how many there are, 0 if unknown. Reads DWARF.
 */
size_t hc_binary_lines(struct hc_binary *binary, uint64_t address, struct hc_source_line *lines,
                       size_t capacity);
