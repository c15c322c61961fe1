/* libiberty.h - libiberty's demanglers, wherever this system keeps their header. */
#pragma once

/* Keeps libiberty from declaring basename() in conflict with glibc. */
#define HAVE_DECL_BASENAME 1

#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif
