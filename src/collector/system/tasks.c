#include "collector/system/tasks.h"

#include "collector/system/procfs.h"

enum { MOST_COMMAND_BYTES = 4095 };

GArray *hc_list_threads(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);

    return hc_list_pids(path);
}

void hc_read_thread_name(pid_t pid, pid_t tid, char name[HC_THREAD_NAME_BYTES])
{
    g_autofree char *file = g_strdup_printf("task/%d/comm", tid);
    size_t size = 0;
    g_autofree char *line = hc_read_proc_file(pid, file, &size);

    if (line && size > 0)
        g_strlcpy(name, line, MIN(size, HC_THREAD_NAME_BYTES));
}

char *hc_read_command(pid_t pid)
{
    size_t size = 0;
    g_autofree char *text = hc_read_proc_file(pid, "cmdline", &size);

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
    g_autofree char *status = hc_read_proc_file(tid, "status", NULL);
    const char *line = status ? strstr(status, "\nTgid:") : NULL;

    return line ? (pid_t)g_ascii_strtoll(strchr(line, ':') + 1, NULL, 10) : 0;
}

bool hc_has_library(pid_t pid)
{
    g_autofree char *maps = hc_read_proc_file(pid, "maps", NULL);

    return maps && strstr(maps, HC_LIBRARY_IN_MAPS);
}
