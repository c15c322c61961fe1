#include "collector/system/procfs.h"

#include "collector/system/clock.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

/* Fields of /proc/PID/stat, counted from the one after the name. */
enum {
    STATE = 0,
    PARENT,
    USER = 11,
    SYSTEM,
    CHILDREN_USER,
    CHILDREN_SYSTEM,
    THREADS = 17,
    START = 19,
    CODE_END = 24,
    STACK_TOP,
    FIELDS
};

static pid_t pid_in(const char *text)
{
    return (pid_t)g_ascii_strtoll(text, NULL, 10);
}

char *hc_read_proc_file(pid_t pid, const char *name, size_t *size)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
    char *text = NULL;

    return g_file_get_contents(path, &text, size, NULL) ? text : NULL;
}

GArray *hc_list_pids(const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    GArray *pids = g_array_new(FALSE, FALSE, sizeof(pid_t));

    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        pid_t pid = pid_in(name);

        if (pid > 0)
            g_array_append_val(pids, pid);
    }
    return pids;
}

static GStrv read_stat(pid_t pid)
{
    g_autofree char *text = hc_read_proc_file(pid, "stat", NULL);

    if (!text)
        return NULL;

    char *name_end = strrchr(text, ')');
    g_auto(GStrv) fields = g_strsplit(name_end ? g_strchug(name_end + 1) : "", " ", FIELDS + 1);
    return g_strv_length(fields) > FIELDS ? g_steal_pointer(&fields) : NULL;
}

static uint64_t ticks_to_ns(const char *ticks)
{
    return g_ascii_strtoull(ticks, NULL, 10) * (HC_NS_A_SECOND / sysconf(_SC_CLK_TCK));
}

bool hc_read_usage(pid_t pid, struct hc_cpu_usage *usage)
{
    g_auto(GStrv) fields = read_stat(pid);

    if (!fields)
        return false;
    *usage = (struct hc_cpu_usage){
        .user_ns = ticks_to_ns(fields[USER]),
        .system_ns = ticks_to_ns(fields[SYSTEM]),
        .children_user_ns = ticks_to_ns(fields[CHILDREN_USER]),
        .children_system_ns = ticks_to_ns(fields[CHILDREN_SYSTEM]),
    };

    /* /proc rounds down to 10 ms, and the process's clock has the rest. */
    uint64_t exact = hc_process_cpu_ns(pid);
    if (exact > usage->user_ns + usage->system_ns)
        usage->user_ns = exact - usage->system_ns;
    return true;
}

/* A main thread that has left the others running is a zombie too. */
static bool is_dead(GStrv fields)
{
    return g_str_equal(fields[STATE], "Z") && g_str_equal(fields[THREADS], "1");
}

bool hc_process_is_dead(pid_t pid)
{
    if (kill(pid, 0) < 0 && errno == ESRCH)
        return true;

    g_auto(GStrv) fields = read_stat(pid);
    return fields && is_dead(fields);
}

pid_t hc_inner_pid_of(pid_t pid)
{
    g_autofree char *text = hc_read_proc_file(pid, "status", NULL);
    char *line = text ? strstr(text, "\nNSpid:\t") : NULL;

    if (!line)
        return 0;

    char *pids = line + strlen("\nNSpid:\t");
    const char *last = memrchr(pids, '\t', strcspn(pids, "\n"));
    return last ? pid_in(last) : 0;
}

pid_t hc_parent_of(pid_t pid)
{
    g_auto(GStrv) fields = read_stat(pid);

    return fields ? pid_in(fields[PARENT]) : 0;
}

/* The kernel sets the code's end once the arguments and the environment are in place. */
uint64_t hc_program_stamp(pid_t pid)
{
    g_auto(GStrv) fields = read_stat(pid);
    uint64_t code_end = fields ? g_ascii_strtoull(fields[CODE_END], NULL, 10) : 0;

    return code_end ? code_end + g_ascii_strtoull(fields[STACK_TOP], NULL, 10) : 0;
}

uint64_t hc_main_stack_top(pid_t pid)
{
    g_auto(GStrv) fields = read_stat(pid);

    return fields ? g_ascii_strtoull(fields[STACK_TOP], NULL, 10) : 0;
}

uint64_t hc_age_ns(pid_t pid)
{
    g_auto(GStrv) fields = read_stat(pid);

    return fields ? hc_clock_ns(CLOCK_BOOTTIME) - ticks_to_ns(fields[START]) : 0;
}

/* Each parent's pid gives an array of its children's. */
static GHashTable *list_families(pid_t left_out)
{
    GHashTable *families = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GArray) pids = hc_list_pids("/proc");

    for (guint i = 0; i < pids->len; i++) {
        pid_t pid = g_array_index(pids, pid_t, i);
        void *parent = GINT_TO_POINTER(pid != left_out ? hc_parent_of(pid) : 0);

        if (!g_hash_table_contains(families, parent))
            g_hash_table_insert(families, parent, g_array_new(FALSE, FALSE, sizeof pid));
        g_array_append_val(g_hash_table_lookup(families, parent), pid);
    }
    return families;
}

GArray *hc_list_descendants(pid_t elder, pid_t left_out)
{
    g_autoptr(GHashTable) families = list_families(left_out);
    GArray *found = g_array_new(FALSE, FALSE, sizeof elder);

    g_array_append_val(found, elder);
    for (guint i = 0; i < found->len; i++) {
        void *parent = GINT_TO_POINTER(g_array_index(found, pid_t, i));
        const GArray *children = g_hash_table_lookup(families, parent);

        if (children)
            g_array_append_vals(found, children->data, children->len);
        g_hash_table_remove(families, parent);
    }
    return g_array_remove_index(found, 0);
}

static uint32_t pid_namespace_of(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/ns/pid", pid);
    struct stat status;

    return stat(path, &status) == 0 ? status.st_ino : HC_SOME_NAMESPACE;
}

/* In the list, each process is also under namespace 0, for those who know only its pid. */
GHashTable *hc_list_foreign_processes(unsigned *searched)
{
    g_autoptr(GArray) pids = hc_list_pids("/proc");

    *searched = pids->len;
    if (pids->len == 0 || access("/proc/1/status", R_OK) < 0)
        return NULL;

    GHashTable *list = g_hash_table_new(NULL, NULL);
    /* /proc may belong to a namespace above ours. */
    uint32_t ours = hc_inner_pid_of(getpid()) ? HC_SOME_NAMESPACE : pid_namespace_of(getpid());
    for (guint i = 0; i < pids->len; i++) {
        pid_t pid = g_array_index(pids, pid_t, i);
        uint32_t pid_namespace = pid_namespace_of(pid); /* far cheaper to ask than the inner pid */
        bool is_ours = pid_namespace == ours && ours != HC_SOME_NAMESPACE;
        pid_t inner_pid = is_ours ? 0 : hc_inner_pid_of(pid);
        g_auto(GStrv) fields = inner_pid ? read_stat(pid) : NULL;

        if (!fields || is_dead(fields))
            continue;
        g_hash_table_add(list, GSIZE_TO_POINTER(hc_process_key(pid_namespace, inner_pid)));
        g_hash_table_add(list, GSIZE_TO_POINTER(hc_process_key(0, inner_pid)));
    }
    return list;
}

static bool is_listed(GHashTable *list, uint32_t pid_namespace, pid_t pid)
{
    return g_hash_table_contains(list, GSIZE_TO_POINTER(hc_process_key(pid_namespace, pid)));
}

bool hc_foreign_process_is_dead(GHashTable *list, uint64_t key)
{
    uint32_t pid_namespace = hc_key_namespace(key);
    pid_t pid = (pid_t)key;

    if (!list)
        return false;
    if (pid_namespace == HC_SOME_NAMESPACE)
        return !is_listed(list, 0, pid);
    return !is_listed(list, pid_namespace, pid) && !is_listed(list, HC_SOME_NAMESPACE, pid);
}

pid_t hc_newest_pid(void)
{
    g_autofree char *text = NULL;
    const char *last_field =
        g_file_get_contents("/proc/loadavg", &text, NULL, NULL) ? strrchr(text, ' ') : NULL;

    return last_field ? pid_in(last_field) : 0;
}

/* An orphan goes to one of these. If /proc hides one of them, anyone may be. */
static bool may_be_our_ancestor(pid_t pid)
{
    for (pid_t ancestor = getppid(); ancestor != pid;) {
        if (ancestor == 0)
            return false;

        g_auto(GStrv) fields = read_stat(ancestor);
        if (!fields)
            return true;
        ancestor = pid_in(fields[PARENT]);
    }
    return true;
}

bool hc_may_have_young_child(pid_t elder, int age_ms, pid_t supervisor)
{
    uint64_t now_ns = hc_clock_ns(CLOCK_BOOTTIME);
    g_autoptr(GArray) pids = hc_list_pids("/proc");

    /* Pids rise until they wrap. */
    if (pids->len == 0 || hc_newest_pid() < elder)
        return true;
    for (guint i = 0; i < pids->len; i++) {
        pid_t pid = g_array_index(pids, pid_t, i);
        g_auto(GStrv) fields = pid > elder && pid != getpid() ? read_stat(pid) : NULL;

        if (!fields || is_dead(fields) ||
            ticks_to_ns(fields[START]) + (uint64_t)age_ms * HC_NS_A_MS < now_ns)
            continue;

        pid_t parent = pid_in(fields[PARENT]);
        if (parent == elder || (parent != supervisor && may_be_our_ancestor(parent)))
            return true;
    }
    return false;
}
