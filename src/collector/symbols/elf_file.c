/* elf_file.c - a hold on an ELF file that outlasts its name. */
#include "collector/symbols/elf_file.h"

#include "collector/symbols/lone_module.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <unistd.h>

/* Copying this much is quick, frees a descriptor, and is proof against rewriting in place. */
enum { MOST_BYTES_ALWAYS_COPIED = 256 * 1024 };

/* Files hold at most one in this many of the descriptors allowed; further ones are copied. */
enum { DESCRIPTOR_RATION = 4 };

static atomic_size_t descriptors_held;

char *hc_build_id_text(const unsigned char *bytes, ssize_t size)
{
    if (size <= 0)
        return NULL;
    static const char digits[] = "0123456789abcdef";
    char *text = g_malloc0(2 * size + 1);
    for (ssize_t i = 0; i < size; i++) {
        text[2 * i] = digits[bytes[i] / 16];
        text[2 * i + 1] = digits[bytes[i] % 16];
    }
    return text;
}

static char *read_build_id(Elf *elf)
{
    const void *bytes = NULL;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);
    return hc_build_id_text(bytes, size);
}

/* Holds nothing yet. NULL unless `elf` is the file wanted. */
static struct hc_elf_file *new_file(Elf *elf, const char *wanted_build_id)
{
    if (elf_kind(elf) != ELF_K_ELF)
        return NULL;
    g_autofree char *build_id = read_build_id(elf);
    if (wanted_build_id && g_strcmp0(build_id, wanted_build_id) != 0)
        return NULL;
    struct hc_elf_file *file = g_new0(struct hc_elf_file, 1);
    file->descriptor = -1;
    file->build_id = g_steal_pointer(&build_id);
    return file;
}

/* Merely opening a device can act on it, so look first; and again, in case of a swap. */
static int open_regular(const char *path, struct stat *status)
{
    if (stat(path, status) != 0 || !S_ISREG(status->st_mode) || status->st_size == 0)
        return -1;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor >= 0 && (fstat(descriptor, status) != 0 || !S_ISREG(status->st_mode))) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}

static bool should_copy(const struct stat *status)
{
    struct rlimit limit;
    return status->st_size <= MOST_BYTES_ALWAYS_COPIED || getrlimit(RLIMIT_NOFILE, &limit) != 0 ||
           descriptors_held >= limit.rlim_cur / DESCRIPTOR_RATION;
}

/* Takes a fresh handle, as libelf leaks the sections that one had read before ELF_C_FDREAD. */
static Elf *read_whole(int descriptor)
{
    g_autoptr(Elf) elf = elf_begin(descriptor, ELF_C_READ, NULL);
    return elf_cntl(elf, ELF_C_FDREAD) == 0 ? g_steal_pointer(&elf) : NULL;
}

struct hc_elf_file *hc_elf_file_open(const char *path, const char *build_id)
{
    struct stat status;
    int descriptor = open_regular(path, &status);
    if (descriptor < 0)
        return NULL;

    g_autoptr(Elf) elf = elf_begin(descriptor, ELF_C_READ, NULL);
    struct hc_elf_file *file = new_file(elf, build_id);
    if (!file) {
        close(descriptor);
        return NULL;
    }
    file->path = g_strdup(path);
    file->status = status;
    file->copy = should_copy(&status) ? read_whole(descriptor) : NULL;
    if (file->copy) {
        close(descriptor);
    } else {
        file->descriptor = descriptor;
        descriptors_held++;
    }
    return file;
}

struct hc_elf_file *hc_elf_file_from_process(pid_t pid, uint64_t load_address, const char *build_id)
{
    /* Under this name libdwfl reads any image from /proc/PID/mem, without stopping the process. */
    g_autofree char *name = g_strdup_printf("[vdso: %d]", pid);
    g_auto(hc_lone_module) lone = hc_lone_module_new(NULL, load_address);
    g_autofree char *no_path = NULL;
    g_autoptr(Elf) elf = NULL;
    if (lone.module)
        dwfl_linux_proc_find_elf(lone.module, NULL, name, load_address, &no_path, &elf);

    struct hc_elf_file *file = new_file(elf, build_id);
    if (file) {
        file->copy = g_steal_pointer(&elf);
        file->path = g_strdup_printf("/proc/%d/mem", pid);
        file->load_address = load_address;
    }
    return file;
}

void hc_elf_file_free(struct hc_elf_file *file)
{
    if (!file)
        return;
    if (file->descriptor >= 0) {
        close(file->descriptor);
        descriptors_held--;
    }
    elf_end(file->copy);
    g_free(file->path);
    g_free(file->build_id);
    g_free(file);
}

static bool is_same_file(const struct hc_elf_file *file, Elf *now)
{
    if (file->build_id) {
        g_autofree char *build_id = read_build_id(now);
        return g_strcmp0(build_id, file->build_id) == 0;
    }
    struct stat status;
    return fstat(file->descriptor, &status) == 0 && status.st_size == file->status.st_size &&
           status.st_mtim.tv_sec == file->status.st_mtim.tv_sec &&
           status.st_mtim.tv_nsec == file->status.st_mtim.tv_nsec;
}

Elf *hc_elf_file_read(const struct hc_elf_file *file)
{
    if (!file)
        return NULL;
    if (file->copy)
        return elf_begin(-1, ELF_C_READ, file->copy); /* another reference to it */
    g_autoptr(Elf) elf = elf_begin(file->descriptor, ELF_C_READ, NULL);
    return elf && is_same_file(file, elf) ? g_steal_pointer(&elf) : NULL;
}

bool hc_elf_file_read_at(const struct hc_elf_file *file, uint64_t offset, void *bytes, size_t size)
{
    if (!file->copy)
        return pread(file->descriptor, bytes, size, (off_t)offset) == (ssize_t)size;

    size_t file_size = 0;
    const char *image = elf_rawfile(file->copy, &file_size);
    if (!image || offset > file_size || size > file_size - offset)
        return false;
    memcpy(bytes, image + offset, size);
    return true;
}

const char *hc_section_name(Elf *elf, Elf_Scn *section, GElf_Shdr *header)
{
    size_t names;
    *header = (GElf_Shdr){0};
    if (!gelf_getshdr(section, header) || elf_getshdrstrndx(elf, &names) != 0)
        return "";
    const char *name = elf_strptr(elf, names, header->sh_name);
    return name ? name : "";
}

Elf_Scn *hc_find_section(Elf *elf, const char *name, GElf_Shdr *header)
{
    Elf_Scn *section = NULL;
    while ((section = elf_nextscn(elf, section)))
        if (g_str_equal(hc_section_name(elf, section, header), name))
            break;
    return section;
}

bool hc_has_section(Elf *elf, const char *name)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (g_str_equal(hc_section_name(elf, section, &header), name) &&
            header.sh_type != SHT_NOBITS)
            return true;
    return false;
}
