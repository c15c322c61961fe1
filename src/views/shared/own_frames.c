#include "views/shared/own_frames.h"

#include "model/profile/weighing.h"
#include "views/shared/modules.h"

#include <string.h>

/* The later ones say more of what the program was doing. */
enum owner { UNKNOWN, RUNTIME, SYSTEM_LIBRARY, PROGRAM, SCRIPT_LIBRARY, SCRIPT };

/* What C, C++, Rust and Go link into a program itself, on the way to a wait. */
static const char RUNTIME_PATTERN[] =
    "^(_|(\\S+ )?<?(std|core|alloc)::|(runtime|syscall|os|time|sync|net|io|bufio)[./]|internal/|"
    "(pthread|sem|futex|lll|epoll|cnd|mtx|thrd)_|"
    "((clock_nano|nano|u)?sleep|p?(read|write)v?|p?poll|p?select|wait(4|pid|id)?|accept4?|connect|"
    "(recv|send)(from|to|msg)?|f(data)?sync|pause|system|syscall|start_thread|clone3?)(64)?$)";

static bool is_runtime_name(const char *name)
{
    static GRegex *regex;

    if (!regex)
        regex = g_regex_new(RUNTIME_PATTERN, G_REGEX_RAW, 0, NULL);
    return g_regex_match(regex, name, 0, NULL);
}

static bool is_installed_script(const char *file)
{
    return strstr(file, "/lib/python3") || strstr(file, "/lib64/python3") ||
           strstr(file, "-packages/") || g_str_has_prefix(file, "<frozen ");
}

static bool is_in_system_folder(const char *path)
{
    return g_str_has_prefix(path, "/usr/lib") || g_str_has_prefix(path, "/lib/") ||
           g_str_has_prefix(path, "/lib64/") || !*path;
}

static enum owner owner_of(const struct hc_object *object)
{
    const struct hc_module *module = object->module;

    if (object->is_script)
        return is_installed_script(object->file) ? SCRIPT_LIBRARY : SCRIPT;
    if (!module)
        return object->name[0] == '[' ? RUNTIME : PROGRAM;
    if (g_str_has_prefix(module->name, "libc.so") || is_runtime_name(object->name))
        return RUNTIME;
    if (!hc_is_program(module) && is_in_system_folder(module->path))
        return SYSTEM_LIBRARY;
    return PROGRAM;
}

static void mark_stack(bool *marks, const struct hc_node *node)
{
    for (; node && !marks[node->index]; node = node->parent)
        marks[node->index] = true;
}

/* A new array that tells, by index, which nodes are in the stack of a wait or of its sample. */
static bool *find_waiting_nodes(const struct hc_profile *profile)
{
    const struct hc_window *sum = &profile->sum;
    bool *is_waiting = g_new0(bool, profile->catalog->nodes->len + 1);

    for (guint i = 0; i < sum->waits->len; i++)
        mark_stack(is_waiting, hc_wait_at(sum->waits, i)->node);
    for (guint i = hc_first_wait_sample(sum); i < sum->samples->len; i++)
        mark_stack(is_waiting, hc_window_sample(sum, i)->node);
    return is_waiting;
}

const struct hc_node **hc_own_frames(const struct hc_profile *profile)
{
    const struct hc_catalog *catalog = profile->catalog;
    const struct hc_node **own = g_new0(const struct hc_node *, catalog->nodes->len + 1);
    g_autofree enum owner *owners = g_new0(enum owner, catalog->objects->len + 1);
    g_autofree bool *is_waiting = find_waiting_nodes(profile);

    for (guint i = 0; i < catalog->nodes->len; i++) {
        if (!is_waiting[i])
            continue;

        const struct hc_node *node = catalog->nodes->pdata[i];
        const struct hc_node *outer = node->parent ? own[node->parent->index] : NULL;
        enum owner *owner = &owners[node->object->index];

        *owner = *owner ?: owner_of(node->object);
        own[i] = outer && owners[outer->object->index] > *owner ? outer : node;
    }
    return own;
}

void hc_give_waits_to_own_frames(struct hc_profile *profile)
{
    struct hc_window *sum = &profile->sum;
    if (sum->time == HC_TIME_CPU)
        return;

    g_autofree const struct hc_node **own = hc_own_frames(profile);
    for (guint i = hc_first_wait_sample(sum); i < sum->samples->len; i++) {
        struct hc_sample *sample = &g_array_index(sum->samples, struct hc_sample, i);

        sample->node = own[sample->node->index];
    }
}
