/*
 * private_copy.h - maps a simple shared library where neither the host nor its loader can see it.
 *
 * This is for libunwind. Linked, it would take over the host's C++ exceptions. Under dlopen() it
 * would still open a pipe, share its locks with a host that uses it too, and bring two more
 * libraries into every process; and Debian's static build cannot go into a shared library.
 * A private copy imports only what we give it. Its constructors and thread-local data are left out.
 *
 * Signals: mapping takes a descriptor, and so belongs to start-up. The rest may run in a handler.
 */
#pragma once

#include <link.h>
#include <stdbool.h>

struct hc_private_copy {
    char *base;
    const ElfW(Dyn) * dynamic;
    char *zeroed_data; /* or NULL */
    const ElfW(Sym) * symbols;
    const char *names;
};

/* Touches none of the library's pages. Returns 0 or an errno value. */
int hc_private_copy_map(struct hc_private_copy *copy, const char *path);

/* Makes it ready to call. `import` gives the address for each function that it needs. */
bool hc_private_copy_link(struct hc_private_copy *copy, void *(*import)(const char *name));

/* Returns NULL if the library does not define it. */
void *hc_private_copy_find(const struct hc_private_copy *copy, const char *name);
