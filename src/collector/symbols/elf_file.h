/*
 * elf_file.h - a hold on an ELF file that outlasts its name.
 *
 * Files are read, never mapped: touching the mapping of a file that was truncated raises SIGBUS.
 * A build id is passed around as lower-case hex, or NULL for none.
 */
#pragma once

#include <gelf.h>
#include <glib.h>
#include <stdbool.h>
#include <sys/stat.h>

struct hc_elf_file {
    Elf *copy;      /* the whole file in memory, or else... */
    int descriptor; /* ...the open file */
    char *path;     /* that it was read from */
    struct stat status;
    char *build_id;
    uint64_t load_address; /* where a copy of a process's memory came from; otherwise 0 */
};

/* NULL unless `path` is a regular ELF file that has `build_id`, if one is given. */
struct hc_elf_file *hc_elf_file_open(const char *path, const char *build_id);

/* The same for the image at `load_address` in a process, which has only its dynamic symbols. */
struct hc_elf_file *hc_elf_file_from_process(pid_t pid, uint64_t load_address,
                                             const char *build_id);

void hc_elf_file_free(struct hc_elf_file *file);

/* For the caller to elf_end(). NULL if `file` is, or if it has been overwritten with another. */
Elf *hc_elf_file_read(const struct hc_elf_file *file);

/* Unlike libelf, keeps nothing of what it reads. It does not notice an overwritten file. */
bool hc_elf_file_read_at(const struct hc_elf_file *file, uint64_t offset, void *bytes, size_t size);

/* For the caller to free. NULL unless `size` is positive. */
char *hc_build_id_text(const unsigned char *bytes, ssize_t size);

/* The section's name, never NULL, and its header. */
const char *hc_section_name(Elf *elf, Elf_Scn *section, GElf_Shdr *header);

/* The first section of that name, with its header; or NULL. */
Elf_Scn *hc_find_section(Elf *elf, const char *name, GElf_Shdr *header);

/* Whether a section of that name has contents. `elf` may be NULL. */
bool hc_has_section(Elf *elf, const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)
