#include "collector/system/tasks.h"

enum { MOST_COMMAND_BYTES = 4095 };

static char *read_file_of(pid_t pid, const char *name, size_t *size)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
    char *text = NULL;

    return g_file_get_contents(path, &text, size, NULL) ? text : NULL;
}

GArray *hc_list_threads(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);
    g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
    GArray *threads = g_array_new(FALSE, FALSE, sizeof(pid_t));

    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        pid_t tid = (pid_t)g_ascii_strtoll(name, NULL, 10);

        g_array_append_val(threads, tid);
    }
    return threads;
}

void hc_read_thread_name(pid_t pid, pid_t tid, char name[HC_THREAD_NAME_BYTES])
{
    g_autofree char *file = g_strdup_printf("task/%d/comm", tid);
    size_t size = 0;
    g_autofree char *line = read_file_of(pid, file, &size);

    if (line && size > 0)
        g_strlcpy(name, line, MIN(size, HC_THREAD_NAME_BYTES));
}

char *hc_read_command(pid_t pid)
{
    size_t size = 0;
    g_autofree char *text = read_file_of(pid, "cmdline", &size);

    size = text ? MIN(size, MOST_COMMAND_BYTES) : 0;
    while (size > 0 && text[size - 1] == '\0') /* a server that sets its title leaves many */
        size--;
    for (size_t i = 0; i < size; i++)
        if (text[i] == '\0')
            text[i] = ' ';
    return size > 0 ? g_strndup(text, size) : NULL;
}

pid_t hc_process_of_thread(pid_t tid)
{
    g_autofree char *status = read_file_of(tid, "status", NULL);
    const char *line = status ? strstr(status, "\nTgid:") : NULL;

    return line ? (pid_t)g_ascii_strtoll(strchr(line, ':') + 1, NULL, 10) : 0;
}

bool hc_has_library(pid_t pid)
{
    g_autofree char *maps = read_file_of(pid, "maps", NULL);

    return maps && strstr(maps, HC_LIBRARY_IN_MAPS);
}
