#include "collector/naming/perf_map_names.h"

/* Each has the groups `name`, `file` and perhaps `line`. */
static const char STYLES[] =
    /*
     * V8: "JS:*hot /x/a.js:3:13", where the sign is the tier ("o*" if entered in mid-loop), and
     * node 18 gives no column. Names and paths may have spaces.
     */
    "^(?:JS|LazyCompile|Function|InterpretedFunction|Script|Eval):(?:(?:[~^]|o?[+*])'?)?"
    "(?:(?<name>.*?) (?<file>(?:/|file://|node:).*?|[^ ]*?):(?<line>[0-9]{1,9})(?::[0-9]+)?"
    "|(?<name>.*))$"
    /* CPython: "py::hot:/x/a.py" */
    "|^py::(?<name>[^:]*):(?<file>.*)$";

static const GRegex *styles(void)
{
    static GRegex *compiled;

    if (!compiled)
        compiled = g_regex_new(STYLES, G_REGEX_RAW | G_REGEX_DUPNAMES, 0, NULL);
    return compiled;
}

const struct hc_object *hc_perf_map_object(struct hc_catalog *catalog, const char *name)
{
    struct hc_object like = {.kind = HC_OBJECT_JIT, .name = name};
    g_autoptr(GMatchInfo) match = NULL;

    if (!g_regex_match(styles(), name, 0, &match))
        return hc_catalog_object(catalog, &like);

    g_autofree char *function = g_match_info_fetch_named(match, "name");
    g_autofree char *file = g_match_info_fetch_named(match, "file");
    g_autofree char *line = g_match_info_fetch_named(match, "line");
    g_autofree char *path = file ? g_filename_from_uri(file, NULL, NULL) : NULL;

    like.name = function && *function ? function : HC_NAME_NAMELESS;
    like.file = path ? path : file;
    like.line = line ? g_ascii_strtoull(line, NULL, 10) : 0;
    return hc_catalog_object(catalog, &like);
}
