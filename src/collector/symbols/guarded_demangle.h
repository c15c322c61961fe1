/*
 * guarded_demangle.h - demangles D, and risky C++ and Rust, in a child process.
 *
 * libiberty bounds neither its stack, its memory nor its time, and a symbol may be hostile.
 */
#pragma once

/* A name to be freed. NULL for any other symbol, and for one that crashed or stalled the child. */
char *hc_guarded_demangle(const char *symbol);
