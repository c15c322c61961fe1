#include "views/annotate/source_file.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_FILE_MB = 64, NS_PER_SECOND = 1000000000 };

static const char BOM[] = "\xef\xbb\xbf";

const char *const hc_source_status_names[] = {"verified", "unverified", "newer",
                                              "mixed",    "changed",    "missing"};

/* Returns NULL, and says why, for what is no source file: a FIFO or a device could block. */
static GBytes *read_file(const char *path, const char **why)
{
    struct stat status;
    char *bytes = NULL;
    gsize size = 0;

    if (stat(path, &status) < 0)
        *why = g_strerror(errno);
    else if (!S_ISREG(status.st_mode) || status.st_size == 0)
        *why = "it is empty, or no regular file";
    else if (status.st_size > (off_t)MOST_FILE_MB << 20)
        *why = "it is over the limit of 64 MB";
    else if (!g_file_get_contents(path, &bytes, &size, NULL))
        *why = "it is not readable";
    return bytes ? g_bytes_new_take(bytes, size) : NULL;
}

/* With no BOM, and "\n" for whatever a compiler takes as the end of a line. */
static GString *plain_text(GBytes *file)
{
    gsize size = 0;
    const char *bytes = g_bytes_get_data(file, &size);
    GString *text = g_string_sized_new(size);

    for (gsize i = g_str_has_prefix(bytes, BOM) ? strlen(BOM) : 0; i < size; i++)
        if (bytes[i] != '\r' || bytes[i + 1] != '\n')
            g_string_append_c(text, bytes[i] == '\r' ? '\n' : bytes[i]);
    return text;
}

/* A copy that was since saved with a BOM or CRLF still has the same lines. */
static bool matches(const struct hc_fingerprint *fingerprint, GBytes *file, const GString *text)
{
    g_autofree char *as_saved = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, file);

    if (g_str_equal(as_saved, fingerprint->sha256))
        return true;

    g_autofree char *as_plain =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, (gssize)text->len);
    return g_str_equal(as_plain, fingerprint->sha256);
}

/* The fingerprint is taken during the run, so it misses an edit between the build and the run. */
static bool is_newer(const struct hc_fingerprint *fingerprint, const struct hc_module *module)
{
    struct stat built;

    if (!module || stat(module->path, &built) < 0)
        return false;

    gint64 seconds = (gint64)(fingerprint->mtime_ns / NS_PER_SECOND);
    long rest = (long)(fingerprint->mtime_ns % NS_PER_SECOND);
    if (seconds != built.st_mtim.tv_sec)
        return seconds > built.st_mtim.tv_sec;
    /* Some ways of copying a file keep only whole seconds. */
    return built.st_mtim.tv_nsec > 0 && rest > built.st_mtim.tv_nsec;
}

/* Runs that saw one text may still have been built from several. */
static bool has_other_builds(const struct hc_profile *profile, const struct hc_module *module)
{
    for (guint i = 0; module && i < profile->catalog->modules->len; i++) {
        const struct hc_module *other = profile->catalog->modules->pdata[i];

        if (other->name == module->name && other->build_id != module->build_id)
            return true;
    }
    return false;
}

static enum hc_source_status status_of(const struct hc_profile *profile,
                                       const struct hc_fingerprint *fingerprint,
                                       const struct hc_module *module, GBytes *file,
                                       const GString *text)
{
    if (!fingerprint)
        return HC_SOURCE_UNVERIFIED;
    if (fingerprint->has_other_versions)
        return HC_SOURCE_MIXED;
    if (!matches(fingerprint, file, text))
        return HC_SOURCE_CHANGED;
    if (has_other_builds(profile, module))
        return HC_SOURCE_MIXED;
    return is_newer(fingerprint, module) ? HC_SOURCE_NEWER : HC_SOURCE_VERIFIED;
}

static GPtrArray *split_lines(const GString *text)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    const char *end = text->str + text->len;

    for (const char *line = text->str; line < end;) {
        const char *line_end = memchr(line, '\n', end - line) ?: end;

        g_ptr_array_add(lines, g_utf8_make_valid(line, line_end - line));
        line = line_end + 1;
    }
    return lines;
}

/* Each tail of the recorded path under the folder, the longest first; then the path itself. */
static GPtrArray *places_to_look(const char *recorded, const char *folder)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);

    if (folder && strlen(recorded) < PATH_MAX)
        for (const char *tail = recorded; tail && *tail; tail = strchr(tail + 1, '/'))
            g_ptr_array_add(paths, g_build_filename(folder, tail, NULL));
    g_ptr_array_add(paths, g_strdup(recorded));
    return paths;
}

static char *problem_of(const struct hc_source_file *source, const struct hc_source_search *search,
                        const char *why_missing)
{
    const char *outcome = search->trusts ? "it is shown on trust, and may be wrong"
                                         : "'annotate --trust-source' shows it all the same";

    switch (source->status) {
    case HC_SOURCE_VERIFIED:
        return NULL;
    case HC_SOURCE_UNVERIFIED:
        return g_strdup_printf("%s cannot be checked, as the log has no fingerprint of it; %s",
                               source->path, outcome);
    case HC_SOURCE_NEWER:
        return g_strdup_printf("%s was changed after the program was built; %s", source->path,
                               outcome);
    case HC_SOURCE_MIXED:
        return g_strdup_printf("%s may not fit every sample, as they are of several versions; %s",
                               source->path, outcome);
    case HC_SOURCE_CHANGED:
        return g_strdup_printf("%s has changed since the run; give --source-dir a folder with the "
                               "version that ran",
                               source->path);
    default:
        return g_strdup_printf("%s is missing (%s)%s%s", source->path, why_missing,
                               search->folder ? ", and is not under "
                                              : "; if it has moved, give --source-dir",
                               search->folder ?: "");
    }
}

static struct hc_source_file *read_source(const struct hc_profile *profile, const char *recorded,
                                          const struct hc_module *module,
                                          const struct hc_source_search *search)
{
    const struct hc_fingerprint *fingerprint =
        hc_catalog_find_fingerprint(profile->catalog, recorded);
    g_autoptr(GPtrArray) paths = places_to_look(recorded, search->folder);
    struct hc_source_file source = {.status = HC_SOURCE_MISSING};
    const char *found = recorded;
    const char *why_missing = "";

    for (guint i = 0; i < paths->len && source.status >= HC_SOURCE_CHANGED; i++) {
        g_autoptr(GBytes) file = read_file(paths->pdata[i], &why_missing);

        if (!file)
            continue;

        g_autoptr(GString) text = plain_text(file);
        enum hc_source_status status = status_of(profile, fingerprint, module, file, text);
        if (status < source.status) {
            source.status = status;
            found = paths->pdata[i];
        }
        if (status == HC_SOURCE_VERIFIED || (status < HC_SOURCE_CHANGED && search->trusts))
            source.lines = split_lines(text);
    }
    source.path = g_strdup(found);
    source.problem = problem_of(&source, search, why_missing);
    return g_memdup2(&source, sizeof source);
}

static void free_source(struct hc_source_file *source)
{
    if (source->lines)
        g_ptr_array_unref(source->lines);
    g_free(source->path);
    g_free(source->problem);
    g_free(source);
}

GHashTable *hc_source_files_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)free_source);
}

const struct hc_source_file *
hc_source_files_get(GHashTable *sources, const struct hc_profile *profile, const char *recorded,
                    const struct hc_module *module, const struct hc_source_search *search)
{
    g_autofree char *key = g_strdup_printf("%u %s", module ? module->index + 1 : 0, recorded);
    struct hc_source_file *source = g_hash_table_lookup(sources, key);

    if (!source) {
        source = read_source(profile, recorded, module, search);
        g_hash_table_insert(sources, g_steal_pointer(&key), source);
    }
    return source;
}
