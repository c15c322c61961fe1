#include "views/html/frames.h"

#include "model/profile/frame_roles.h"
#include "model/profile/weighing.h"
#include "views/export/numbering.h"
#include "views/html/packing.h"
#include "views/shared/lines.h"

struct frame {
    guint parent;
    guint stack;
    guint line;
    guint script;
    bool is_native;
};

struct hc_frames {
    struct hc_function_list *functions;
    struct hc_line_list *lines;
    GArray *all;
    GByteArray *stacks;
    GHashTable *stack_numbering;
    GHashTable *by_node;     /* and by the frame at its root */
    GHashTable *by_stand_in; /* and by its parent */
};

/* What is known of one profile's nodes. */
struct nodes {
    const char **files;
    struct hc_frame_role *roles; /* NULL with no Python */
    GPtrArray *path;
};

struct hc_frames *hc_frames_new(struct hc_function_list *functions, struct hc_line_list *lines)
{
    struct hc_frames frames = {
        .functions = functions,
        .lines = lines,
        .all = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct frame)), 1),
        .stacks = g_byte_array_new(),
        .stack_numbering = hc_numbering_new(),
        .by_node = g_hash_table_new(NULL, NULL),
        .by_stand_in = g_hash_table_new(NULL, NULL),
    };

    return g_memdup2(&frames, sizeof frames);
}

void hc_frames_free(struct hc_frames *frames)
{
    g_array_unref(frames->all);
    g_byte_array_unref(frames->stacks);
    g_hash_table_unref(frames->stack_numbering);
    g_hash_table_unref(frames->by_node);
    g_hash_table_unref(frames->by_stand_in);
    g_free(frames);
}

static struct frame frame_at(const struct hc_frames *frames, guint number)
{
    return g_array_index(frames->all, struct frame, number);
}

/* GLib hashes only a pointer's low half, so both numbers are stirred into it. */
static void *key_of(guint frame, guint other)
{
    return GSIZE_TO_POINTER((gsize)frame << 32 | (guint32)(other + frame * 0x9e3779b9U));
}

static guint find(GHashTable *table, guint frame, guint other)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(table, key_of(frame, other)));
}

/* Gives the frame its stack. */
static guint append(struct hc_frames *frames, struct frame frame, guint function)
{
    guint caller = frame_at(frames, frame.parent).stack;

    if (hc_numbering_add(frames->stack_numbering, (struct hc_tuple){{caller, function}},
                         &frame.stack)) {
        hc_pack(frames->stacks, caller);
        hc_pack(frames->stacks, function);
    }
    g_array_append_val(frames->all, frame);
    return frames->all->len - 1;
}

static guint add_stand_in(struct hc_frames *frames, guint parent, guint function)
{
    guint number = find(frames->by_stand_in, parent, function);

    if (!number) {
        struct frame frame = frame_at(frames, parent);

        frame.parent = parent;
        frame.line = 0;
        number = append(frames, frame, function);
        g_hash_table_insert(frames->by_stand_in, key_of(parent, function),
                            GUINT_TO_POINTER(number));
    }
    return number;
}

guint hc_frames_add_program(struct hc_frames *frames, const char *program)
{
    return add_stand_in(frames, 0,
                        hc_function_list_add_stand_in(frames->functions, program, "program"));
}

static guint append_node(struct hc_frames *frames, const struct nodes *nodes, guint parent,
                         const struct hc_node *node)
{
    if (!node->parent && node->end != HC_STACK_WHOLE)
        parent = add_stand_in(
            frames, parent,
            hc_function_list_add_stand_in(frames->functions, "(callers unknown)", "cut"));

    guint function = hc_function_list_add(frames->functions, node->object);
    struct frame frame = {
        .parent = parent,
        .line = hc_line_list_add(frames->lines, node->object, function, nodes->files[node->index],
                                 node->line),
    };
    if (node->object->origin) /* which has its heat */
        hc_function_list_add(frames->functions, node->object->origin);
    if (nodes->roles && nodes->roles[node->index].script) {
        frame.script = hc_function_list_add(frames->functions, nodes->roles[node->index].script);
        frame.is_native = hc_role_is_native(node, nodes->roles[node->index]);
    }
    return append(frames, frame, function);
}

static guint add_node(struct hc_frames *frames, const struct nodes *nodes, guint root,
                      const struct hc_node *node)
{
    guint number = 0;

    for (; node && !(number = find(frames->by_node, root, node->index)); node = node->parent)
        g_ptr_array_add(nodes->path, (void *)node);
    number = number ?: root;
    while (nodes->path->len > 0) {
        node = g_ptr_array_steal_index(nodes->path, nodes->path->len - 1);
        number = append_node(frames, nodes, number, node);
        g_hash_table_insert(frames->by_node, key_of(root, node->index), GUINT_TO_POINTER(number));
    }
    return number;
}

static guint add_wait_kind(struct hc_function_list *functions, enum hc_wait_kind kind)
{
    g_autofree char *name = g_strdup_printf("[%s]", hc_wait_kind_words[kind]);

    return hc_function_list_add_stand_in(functions, name, "wait");
}

guint *hc_frames_add_samples(struct hc_frames *frames, const struct hc_profile *profile,
                             bool has_programs_at_roots)
{
    const struct hc_catalog *catalog = profile->catalog;
    g_autofree const char **files = hc_files_by_node(profile);
    g_autofree struct hc_frame_role *roles = catalog->has_scripts ? hc_frame_roles(catalog) : NULL;
    g_autofree guint *roots = g_new0(guint, catalog->processes->len);
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    struct nodes nodes = {files, roles, path};
    guint *numbers = g_new(guint, profile->sum.samples->len);
    guint kinds[HC_WAIT_KINDS] = {0};

    for (guint i = 0; i < profile->sum.samples->len; i++) {
        const struct hc_sample *sample = hc_window_sample(&profile->sum, i);
        const struct hc_wait *wait = hc_wait_of_sample(&profile->sum, i);
        const struct hc_process *process = sample->thread->process;

        if (has_programs_at_roots && !roots[process->index])
            roots[process->index] = hc_frames_add_program(frames, process->program);
        numbers[i] = add_node(frames, &nodes, roots[process->index], sample->node);
        if (!wait)
            continue;
        kinds[wait->kind] = kinds[wait->kind] ?: add_wait_kind(frames->functions, wait->kind);
        numbers[i] = add_stand_in(frames, numbers[i], kinds[wait->kind]);
    }
    return numbers;
}

void hc_frames_put(const struct hc_frames *frames, json_t *style)
{
    g_autoptr(GByteArray) packed = g_byte_array_new();

    for (guint i = 1; i < frames->all->len; i++) {
        struct frame frame = frame_at(frames, i);

        hc_pack(packed, frame.parent);
        hc_pack(packed, frame.stack);
        hc_pack(packed, frame.line);
        hc_pack(packed, frame.script);
        hc_pack(packed, frame.is_native);
    }
    json_object_set_new(style, "stacks", hc_packed_json(frames->stacks));
    json_object_set_new(style, "frames", hc_packed_json(packed));
}
