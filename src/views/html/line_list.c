#include "views/html/line_list.h"

#include "views/annotate/source_file.h"
#include "views/display/text.h"
#include "views/export/numbering.h"
#include "views/html/html.h"
#include "views/html/packing.h"

enum { CONTEXT_LINES = 4, MOST_LINE_WIDTH = 300, MOST_TEXT_MEGABYTES = 4 };

struct listed_file {
    const char *path;
    const struct hc_module *module;
    GArray *wanted; /* guint32: the lines whose surroundings are shown */
};

struct hc_line_list {
    struct hc_page_sources *sources;
    GHashTable *line_numbering;
    GHashTable *file_numbering;
    GByteArray *lines;
    GArray *files;
};

static void clear_file(void *file)
{
    g_array_unref(((struct listed_file *)file)->wanted);
}

struct hc_line_list *hc_line_list_new(struct hc_page_sources *sources)
{
    struct hc_line_list list = {sources, hc_numbering_new(), hc_numbering_new(), g_byte_array_new(),
                                g_array_new(FALSE, FALSE, sizeof(struct listed_file))};

    g_array_set_clear_func(list.files, clear_file);
    return g_memdup2(&list, sizeof list);
}

void hc_line_list_free(struct hc_line_list *list)
{
    g_hash_table_unref(list->line_numbering);
    g_hash_table_unref(list->file_numbering);
    g_byte_array_unref(list->lines);
    g_array_unref(list->files);
    g_free(list);
}

static guint add_file(struct hc_line_list *list, const char *path, const struct hc_module *module)
{
    struct hc_tuple key = {{GPOINTER_TO_SIZE(path), GPOINTER_TO_SIZE(module)}};
    guint number;

    if (hc_numbering_add(list->file_numbering, key, &number)) {
        struct listed_file file = {path, module, g_array_new(FALSE, FALSE, sizeof(guint32))};

        g_array_append_val(list->files, file);
    }
    return number - 1;
}

guint hc_line_list_add(struct hc_line_list *list, const struct hc_object *object, guint function,
                       const char *path, guint32 line)
{
    struct hc_tuple key = {{function, GPOINTER_TO_SIZE(path), line}};
    guint number;

    if (!hc_numbering_add(list->line_numbering, key, &number))
        return number;

    guint file = add_file(list, path, object->module);
    GArray *wanted = g_array_index(list->files, struct listed_file, file).wanted;
    if (line)
        g_array_append_val(wanted, line);
    if (line && object->line && path == object->file)
        g_array_append_val(wanted, object->line);
    hc_pack(list->lines, function);
    hc_pack(list->lines, file);
    hc_pack(list->lines, line);
    return number;
}

/* Tabs stay, for the browser to lay out. */
static json_t *text_of(const char *line)
{
    g_autofree char *start =
        g_utf8_substring(line, 0, MIN(g_utf8_strlen(line, -1), MOST_LINE_WIDTH));
    g_auto(GStrv) parts = g_strsplit(start, "\t", -1);

    for (char **part = parts; *part; part++) {
        g_autofree char *raw = *part;

        *part = hc_text_harmless(raw);
    }

    g_autofree char *text = g_strjoinv("\t", parts);
    return json_sprintf("%s%s", text, line[strlen(start)] ? HC_ELLIPSIS : "");
}

/* Returns how many bytes it has added. */
static size_t put_surroundings(json_t *text, const GPtrArray *lines, guint64 wanted)
{
    guint64 last = MIN(wanted + CONTEXT_LINES, lines->len);
    size_t bytes = 0;

    for (guint64 at = MAX(wanted, CONTEXT_LINES + 1) - CONTEXT_LINES; at <= last; at++) {
        g_autofree char *key = g_strdup_printf("%" G_GUINT64_FORMAT, at);

        if (json_object_get(text, key))
            continue;
        json_object_set_new(text, key, text_of(lines->pdata[at - 1]));
        bytes += strlen(key) + json_string_length(json_object_get(text, key));
    }
    return bytes;
}

/* Returns false if the room ran out. */
static bool put_text(json_t *text, const GPtrArray *lines, const GArray *wanted, gssize *room)
{
    for (guint i = 0; i < wanted->len; i++) {
        if (*room <= 0)
            return false;
        *room -= (gssize)put_surroundings(text, lines, g_array_index(wanted, guint32, i));
    }
    return true;
}

/*
 * Returns the page's words for why it has less text, or NULL. A log can name any file, and the page
 * may go back to the log's author, so they say nothing of what lies at that path here.
 */
static json_t *put_source(json_t *text, const struct listed_file *file,
                          const struct hc_profile *profile, struct hc_page_sources *sources,
                          gssize *room)
{
    if (!sources)
        return json_string("this page holds no source text");
    if (!hc_catalog_find_fingerprint(profile->catalog, file->path))
        return json_string("no text is shown, as the log has no fingerprint to check it by");

    g_autoptr(GHashTable) files = hc_source_files_new(); /* one at a time is enough */
    const struct hc_source_file *source =
        hc_source_files_get(files, profile, file->path, file->module,
                            &(struct hc_source_search){.folder = sources->folder});
    if (source->status != HC_SOURCE_VERIFIED) {
        g_hash_table_add(sources->problems, g_strdup(source->problem));
        return json_string("no text is shown, as the export did not find the version that ran");
    }

    bool is_whole = put_text(text, source->lines, file->wanted, room);
    if (json_object_size(text) > 0)
        g_hash_table_add(sources->included, g_strdup(source->path));
    return is_whole ? NULL
                    : json_sprintf("a page holds at most %d MB of source; use 'hotcharge "
                                   "annotate', or export less with --focus",
                                   MOST_TEXT_MEGABYTES);
}

void hc_line_list_put(const struct hc_line_list *list, const struct hc_profile *profile,
                      json_t *data)
{
    json_t *files = json_array();
    gssize room = (gssize)MOST_TEXT_MEGABYTES << 20;

    for (guint i = 0; i < list->files->len; i++) {
        const struct listed_file *file = &g_array_index(list->files, struct listed_file, i);
        json_t *text = json_object();
        json_t *problem = *file->path && file->wanted->len > 0
                              ? put_source(text, file, profile, list->sources, &room)
                              : NULL;

        json_array_append_new(files, json_pack("{so so so*}", "path", hc_html_text(file->path),
                                               "text", text, "problem", problem));
    }
    json_object_set_new(data, "lines", hc_packed_json(list->lines));
    json_object_set_new(data, "files", files);
}
