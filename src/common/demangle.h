/*
 * demangle.h - from an ELF symbol to the name that people know.
 *
 * Needs only libc and libiberty, so that the library and the collector name code alike.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A demangled name is cut to this many bytes, and then ends in "...". */
enum { HC_LONGEST_NAME = 65535 };

/*
 * Demangles C++ (without parameters), Rust (without the hash), Fortran's modules and OpenMP's
 * regions, but for risky symbols. Drops a version and the suffixes of a compiler's copies and
 * pieces: f.cold, f.part.0 and f.isra.0 are all "f".
 * The caller frees the result, which is NULL only when memory has run out.
 */
char *hc_display_name(const char *symbol);

/* The same, asking `other` about what is left. It returns a name to be freed, or NULL. */
typedef char *hc_demangler(const char *symbol, void *context);
char *hc_display_name_with(const char *symbol, hc_demangler *other, void *context);

/* Whether hc_demangle_cxx_or_rust() might overflow the stack or never end, were it hostile. */
bool hc_demangle_is_risky(const char *symbol);
bool hc_demangle_cxx_or_rust(const char *symbol, char name[static HC_LONGEST_NAME + 1]);

/* For the cold part of a function, the length of that function's symbol; otherwise 0. */
size_t hc_cold_parent_length(const char *symbol);

/*
 * Whether `symbol` is a better name than `other` for the code that both label: malloc rather than
 * __libc_malloc. The bindings are STB_ values. The order is total, so any search finds the same.
 */
bool hc_alias_is_better(const char *symbol, int binding, const char *other, int other_binding);
