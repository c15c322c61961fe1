/* locate.c - finds the file behind a loaded module. */
#include "collector/symbols/locate.h"

#include "collector/system/maps.h"
#include "collector/system/procfs.h"

#include <inttypes.h>
#include <stdbool.h>
#include <sys/auxv.h>
#include <unistd.h>

/* What the kernel says is at the module's address. All zero if it will not say. */
struct file_mapping {
    uint64_t start;
    uint64_t end;
    uint64_t inode;
    uint64_t load_address;
    char *path;
    bool is_deleted;
};

struct mapping_search {
    uint64_t address;
    struct hc_maps_line header; /* the last that began a file; its path is stale */
    struct file_mapping found;
};

static bool search_line(const struct hc_maps_line *line, void *context)
{
    struct mapping_search *search = context;
    struct hc_maps_line *header = &search->header;
    if (line->inode == 0)
        return true;

    /* In a small file, later segments can begin in the first page too. */
    bool continues = line->inode == header->inode && line->start == header->end;
    if (line->offset == 0 && continues)
        header->end = line->end;
    else if (line->offset == 0)
        *header = *line;
    if (search->address < line->start || search->address >= line->end)
        return true;

    search->found = (struct file_mapping){
        .start = line->start,
        .end = line->end,
        .inode = line->inode,
        .load_address = header->inode == line->inode ? header->start : 0,
        .path = hc_maps_line_path(line),
        .is_deleted = hc_maps_line_is_deleted(line),
    };
    return false;
}

static struct file_mapping find_mapping(pid_t pid, uint64_t address)
{
    struct mapping_search search = {.address = address};
    hc_visit_maps(pid, HC_MAPS_ALL, search_line, &search);
    return search.found;
}

static bool has_same_name(const char *path, const char *other_path)
{
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *other_name = g_path_get_basename(other_path);
    return g_str_equal(name, other_name);
}

/* Without a build id, the inode tells. overlayfs shows another device, and may set high bits. */
static struct hc_elf_file *open_if_mapped(const char *path, const char *build_id,
                                          const struct file_mapping *mapping)
{
    struct hc_elf_file *file = hc_elf_file_open(path, build_id);
    if (!file || build_id || (uint32_t)file->status.st_ino == (uint32_t)mapping->inode)
        return file;
    hc_elf_file_free(file);
    return NULL;
}

static struct hc_elf_file *open_through_process(const struct hc_loaded_module *module,
                                                const char *build_id,
                                                const struct file_mapping *mapping)
{
    char *paths[] = {
        g_strdup_printf("/proc/%d/root/%s", module->pid, module->path),
        g_strdup_printf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, module->pid, mapping->start,
                        mapping->end),
        g_strdup_printf("/proc/%d/exe", module->pid),
        g_strdup(mapping->path ? mapping->path : ""),
        g_strdup_printf("/proc/%d/root/%s", module->pid, mapping->path ? mapping->path : ""),
    };
    struct hc_elf_file *file = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        if (!file)
            file = open_if_mapped(paths[i], build_id, mapping);
        g_free(paths[i]);
    }
    return file;
}

/*
 * The pid in our namespace of the sandboxed process that loaded the module, or 0. Each sandbox has
 * its own process 2, so the module tells them apart: by its build id, or else by its name and
 * address, if no two files have those.
 */
static pid_t find_outer_pid(const struct hc_loaded_module *module, const char *build_id)
{
    g_autoptr(GArray) pids = hc_list_pids("/proc");
    struct hc_loaded_module candidate = *module;
    pid_t found = 0;
    uint64_t found_inode = 0;
    for (guint i = 0; i < pids->len; i++) {
        candidate.pid = g_array_index(pids, pid_t, i);
        if (hc_inner_pid_of(candidate.pid) != module->inner_pid)
            continue;
        struct file_mapping mapping = find_mapping(candidate.pid, module->address);
        g_autofree char *mapped_path = mapping.path;
        if (mapped_path && build_id) {
            struct hc_elf_file *file = open_through_process(&candidate, build_id, &mapping);
            if (!file)
                continue;
            hc_elf_file_free(file);
            return candidate.pid;
        }
        if (!mapped_path || !has_same_name(mapped_path, module->path))
            continue;
        if (found && mapping.inode != found_inode)
            return 0;
        found = candidate.pid;
        found_inode = mapping.inode;
    }
    return found;
}

/* An announced path is kept where it is right: users know libz.so.1, not libz.so.1.2.13. */
static const char *best_path(const char *announced, const struct file_mapping *mapping,
                             bool is_mapped)
{
    bool has_moved = is_mapped && !mapping->is_deleted;
    if (mapping->path && (has_moved || !*announced || g_str_has_prefix(announced, "/proc/")))
        return mapping->path;
    return *announced ? announced : "[unknown]";
}

struct hc_location hc_locate_module(const struct hc_loaded_module *module, const char *build_id)
{
    struct hc_elf_file *file = NULL;
    if (g_str_equal(module->path, "[vdso]")) {
        file = hc_elf_file_from_process(getpid(), getauxval(AT_SYSINFO_EHDR), build_id);
        return (struct hc_location){.file = file, .path = g_strdup(module->path)};
    }

    if (build_id)
        file = hc_elf_file_open(module->path, build_id);
    if (file)
        return (struct hc_location){.file = file, .path = g_strdup(module->path)};

    struct hc_loaded_module seen_by_us = *module;
    if (module->inner_pid)
        seen_by_us.pid = find_outer_pid(module, build_id);
    struct file_mapping mapping = find_mapping(seen_by_us.pid, module->address);
    if (!build_id)
        file = open_if_mapped(module->path, NULL, &mapping);
    bool is_elsewhere = !file && (file = open_through_process(&seen_by_us, build_id, &mapping));
    if (!file && !build_id && !mapping.is_deleted)
        file = hc_elf_file_open(module->path, NULL); /* there is nothing to check it against */

    char *path = g_strdup(best_path(module->path, &mapping, is_elsewhere));
    g_free(mapping.path);
    return (struct hc_location){
        .file = file, .path = path, .load_address = mapping.load_address, .pid = seen_by_us.pid};
}
