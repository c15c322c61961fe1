/*
 * scoped_names.h - a function's whole name, from DWARF.
 *
 * g++ records no mangled name for code that is private to a file, so its scopes are read from the
 * tree. A lambda is named by its line and column: app::sort::{lambda:14:35}::operator().
 */
#pragma once

#include <elfutils/libdw.h>

/* It remembers the parts of the tree that it has searched. */
struct hc_scoped_names;

struct hc_scoped_names *hc_scoped_names_new(void);
void hc_scoped_names_free(struct hc_scoped_names *names);

/* Of a function or an inlined copy of one; "?" if it has none. The caller frees the result. */
char *hc_scoped_name(struct hc_scoped_names *names, Dwarf_Die *function);
