/*
 * python_builtins.h - names for a stripped Python's builtins, from its own tables of methods.
 *
 * Without them, time in such as str.split cannot be told from time in the interpreter's helpers.
 */
#pragma once

#include <glib.h>
#include <libelf.h>

/* A new table: a function's address in the file -> a name such as "builtin_split". */
GHashTable *hc_python_builtins(Elf *elf);
