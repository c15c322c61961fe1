/* procfs.c - any bytes, as each file of a process in /proc. The linker's --wrap leads us there. */
#include "collector/system/procfs.h"
#include "collector/symbols/symbols.h"
#include "collector/system/tasks.h"
#include "collector/unwind/other_memory.h"
#include "collector/waits/thread_files.h"
#include "fuzz/fuzz.h"

#include <fcntl.h>

// NOLINTBEGIN(bugprone-reserved-identifier)
int __real_open(const char *path, int flags, mode_t mode);
int __wrap_open(const char *path, int flags, mode_t mode);
typeof(fopen) __real_fopen, __wrap_fopen;
typeof(g_file_get_contents) __real_g_file_get_contents, __wrap_g_file_get_contents;

static const char *stand_in;

static const char *redirected(const char *path)
{
    char folder[32];

    snprintf(folder, sizeof folder, "/proc/%d/", NO_SUCH_PID);
    return stand_in && g_str_has_prefix(path, folder) ? stand_in : path;
}

int __wrap_open(const char *path, int flags, mode_t mode)
{
    return __real_open(redirected(path), flags, mode);
}

FILE *__wrap_fopen(const char *path, const char *mode)
{
    return __real_fopen(redirected(path), mode);
}

gboolean __wrap_g_file_get_contents(const char *path, char **text, gsize *size, GError **error)
{
    return __real_g_file_get_contents(redirected(path), text, size, error);
}
// NOLINTEND(bugprone-reserved-identifier)

static void read_as_thread(void)
{
    struct hc_thread_files files = hc_thread_files_of(NO_SUCH_PID, NO_SUCH_PID);
    struct hc_thread_status status;
    char name[HC_THREAD_NAME_BYTES];

    hc_read_schedstat(&files, &(struct hc_schedstat){0});
    hc_read_blocked_call(&files, &(struct hc_blocked_call){0});
    if (hc_read_thread_status(&files, &status))
        g_assert(memchr(status.name, '\0', sizeof status.name));
    hc_read_thread_name(NO_SUCH_PID, NO_SUCH_PID, name);
    hc_thread_files_close(&files);
}

static void read_as_maps(uint64_t address)
{
    struct hc_other_memory *memory = hc_other_memory_new(NO_SUCH_PID);
    struct hc_symbols *symbols = hc_symbols_new();
    struct hc_loaded_module module = {.path = "", .pid = NO_SUCH_PID, .address = address};

    for (int i = 0; i < 2; i++) {
        hc_other_memory_read_maps(memory);
        hc_other_memory_module(memory, address, &(struct hc_mapped_module){0});
    }
    hc_binary_release(hc_symbols_capture(symbols, &module));
    hc_symbols_free(symbols);
    hc_other_memory_free(memory);
}

FUZZ_TARGET(procfs)
{
    g_autofree char *text = text_of(input);

    stand_in = file_of(input);
    hc_read_usage(NO_SUCH_PID, &(struct hc_cpu_usage){0});
    hc_program_stamp(NO_SUCH_PID);
    hc_age_ns(NO_SUCH_PID);
    hc_inner_pid_of(NO_SUCH_PID);
    read_as_thread();
    read_as_maps(g_ascii_strtoull(text, NULL, 16));
}
