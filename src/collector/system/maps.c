#include "collector/system/maps.h"

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>

static const char DELETED[] = " (deleted)";

/* Each thread adds two lines, which this spares a reader of code from parsing. */
static bool is_code(const char *text)
{
    const char *rights = strchr(text, ' ');

    return rights && strnlen(rights, sizeof " rwx") >= strlen(" rwx") && rights[3] == 'x';
}

static bool parse(char *text, struct hc_maps_line *line)
{
    int path_at = 0;
    int fields =
        sscanf(g_strchomp(text), "%" SCNx64 "-%" SCNx64 " %*s %" SCNx64 " %*s %" SCNu64 " %n",
               &line->start, &line->end, &line->offset, &line->inode, &path_at);

    line->path = text + path_at;
    return fields == 4;
}

bool hc_visit_maps(pid_t pid, enum hc_maps_choice choice, hc_maps_visitor *visit, void *context)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/maps", pid);
    g_autofree char *text = NULL;
    struct hc_maps_line line;
    FILE *maps = fopen(path, "re");

    if (!maps)
        return false;
    for (size_t capacity = 0; getline(&text, &capacity, maps) > 0;)
        if ((choice == HC_MAPS_ALL || is_code(text)) && parse(text, &line) &&
            !visit(&line, context))
            break;
    fclose(maps);
    return true;
}

bool hc_maps_line_is_deleted(const struct hc_maps_line *line)
{
    return g_str_has_suffix(line->path, DELETED);
}

char *hc_maps_line_path(const struct hc_maps_line *line)
{
    return g_strndup(line->path,
                     strlen(line->path) - (hc_maps_line_is_deleted(line) ? strlen(DELETED) : 0));
}
