/*
 * lone_module.h - a libdwfl session of one module, in which libdwfl opens no file by itself.
 *
 * Only through a session does elfutils offer MiniDebugInfo, process images and debuginfod.
 */
#pragma once

#include <elfutils/libdwfl.h>
#include <glib.h>

typedef struct {
    Dwfl *session;
    Dwfl_Module *module; /* NULL on failure */
} hc_lone_module;

/* `elf` may be NULL. It stays the caller's, and must last until the module has first been read. */
hc_lone_module hc_lone_module_new(Elf *elf, uint64_t load_address);
void hc_lone_module_end(hc_lone_module *lone);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hc_lone_module, hc_lone_module_end)
