/*
 * glibc_only.h - spells a path so that glibc's loader finds it, and no other loader does.
 *
 * musl's loader ends a program whose preloaded library needs glibc, but passes over in silence one
 * that it cannot find. Only glibc's puts its own library folder in place of $LIB.
 */
#pragma once

#include <stdbool.h>

/* Goes before an absolute path. Without the braces, a makefile that expands it would get /IB. */
#define HC_GLIBC_ONLY "/${LIB}/../../../.."

/* Whether glibc's loader finds the library at `path`: some systems have no folder at /$LIB. */
bool hc_loader_finds(const char *path);
