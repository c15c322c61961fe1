#include "collector/naming/python_scopes.h"

#include "collector/system/clock.h"

#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_FILE_BYTES = 4 << 20, MOST_FILES = 256, MOST_NESTING = 100, NO_SCOPE = -1 };

/* A `def` or a `class`. */
struct definition {
    char *name;
    bool is_class;
    int outer; /* an index, or NO_SCOPE */
    size_t indent;
    guint32 first_line;
    guint32 body_line;
    guint32 last_line;
};

struct source {
    guint64 mtime_ns;
    GArray *scopes; /* in the order of their lines */
};

struct hc_python_scopes {
    GHashTable *sources; /* by path */
};

struct scanner {
    const char *next;
    guint32 line;
};

static void clear_scope(void *scope)
{
    g_free(((struct definition *)scope)->name);
}

static void free_source(void *source)
{
    g_array_unref(((struct source *)source)->scopes);
    g_free(source);
}

struct hc_python_scopes *hc_python_scopes_new(void)
{
    struct hc_python_scopes scopes = {
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_source)};

    return g_memdup2(&scopes, sizeof scopes);
}

void hc_python_scopes_free(struct hc_python_scopes *scopes)
{
    g_hash_table_unref(scopes->sources);
    g_free(scopes);
}

static bool is_at_line_end(const struct scanner *scanner)
{
    return *scanner->next == '\n' || *scanner->next == '\r';
}

/* Passes a character or a line's end, or either with the backslash before it. */
static void advance(struct scanner *scanner)
{
    scanner->next += scanner->next[0] == '\\' && scanner->next[1];
    scanner->next += scanner->next[0] == '\r' && scanner->next[1] == '\n';
    scanner->line += is_at_line_end(scanner);
    scanner->next++;
}

static void pass_string(struct scanner *scanner)
{
    const char quotes[] = {*scanner->next, *scanner->next, *scanner->next};
    size_t count = strncmp(scanner->next, quotes, sizeof quotes) == 0 ? sizeof quotes : 1;

    scanner->next += count;
    while (*scanner->next && strncmp(scanner->next, quotes, count) != 0)
        advance(scanner);
    scanner->next += *scanner->next ? count : 0;
}

/* Passes a logical line. Returns its last character that is code, or 0 if it has none. */
static char pass_statement(struct scanner *scanner)
{
    char last = 0;

    for (int brackets = 0; *scanner->next && (brackets > 0 || !is_at_line_end(scanner));) {
        char character = *scanner->next;

        if (character == '#') {
            scanner->next += strcspn(scanner->next, "\r\n");
            continue;
        }
        if (!g_ascii_isspace(character))
            last = character;
        brackets += (strchr("([{", character) != NULL) - (strchr(")]}", character) != NULL);
        if (character == '"' || character == '\'')
            pass_string(scanner);
        else
            advance(scanner);
    }
    return last;
}

static bool take_keyword(const char **text, const char *keyword)
{
    size_t length = strlen(keyword);
    size_t spaces = strncmp(*text, keyword, length) == 0 ? strspn(*text + length, " \t") : 0;

    *text += spaces ? length + spaces : 0;
    return spaces > 0;
}

/* Sets the scope's name and kind, if the statement at `text` begins one. */
static bool read_header(const char *text, struct definition *scope)
{
    take_keyword(&text, "async");
    scope->is_class = take_keyword(&text, "class");
    if (!scope->is_class && !take_keyword(&text, "def"))
        return false;
    scope->name = g_strndup(text, strcspn(text, "(: \t\r\n\\"));
    return true;
}

static struct definition *scope_at(GArray *scopes, int index)
{
    return &g_array_index(scopes, struct definition, index);
}

static void find_scopes(const char *text, GArray *scopes)
{
    struct scanner scanner = {text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0), 1};
    guint32 decorated_from = 0;
    int open = NO_SCOPE;

    while (*scanner.next) {
        struct definition scope = {.indent = strspn(scanner.next, " \t"), .last_line = G_MAXUINT32};
        const char *statement = scanner.next + scope.indent;
        guint32 line = scanner.line;
        char last = pass_statement(&scanner);

        for (; last && open != NO_SCOPE && scope_at(scopes, open)->indent >= scope.indent;
             open = scope_at(scopes, open)->outer)
            scope_at(scopes, open)->last_line = line - 1;
        scope.first_line = decorated_from ? decorated_from : line;
        if (last)
            decorated_from = *statement == '@' ? scope.first_line : 0;
        if (read_header(statement, &scope)) {
            scope.outer = open;
            scope.body_line = scanner.line + (last == ':');
            open = (int)scopes->len;
            g_array_append_val(scopes, scope);
        }
        if (*scanner.next)
            advance(&scanner);
    }
}

/* NULL if it is no file that we would read. */
static GArray *scopes_of(struct hc_python_scopes *scopes, const char *path)
{
    struct source *source = g_hash_table_lookup(scopes->sources, path);
    g_autofree char *text = NULL;
    struct stat status;

    if (!g_path_is_absolute(path) || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size == 0 || status.st_size > MOST_FILE_BYTES)
        return NULL;
    if (source && source->mtime_ns == hc_timespec_ns(status.st_mtim))
        return source->scopes;
    if (g_hash_table_size(scopes->sources) == MOST_FILES)
        g_hash_table_remove_all(scopes->sources);

    source = g_new(struct source, 1);
    source->mtime_ns = hc_timespec_ns(status.st_mtim);
    source->scopes = g_array_new(FALSE, FALSE, sizeof(struct definition));
    g_array_set_clear_func(source->scopes, clear_scope);
    if (g_file_get_contents(path, &text, NULL, NULL))
        find_scopes(text, source->scopes);
    g_hash_table_insert(scopes->sources, g_strdup(path), source);
    return source->scopes;
}

/* The last scope to begin at or before `line`. */
static int last_begun(GArray *scopes, guint32 line)
{
    int low = 0;

    for (int high = (int)scopes->len; low < high;) {
        int middle = low + (high - low) / 2;

        if (scope_at(scopes, middle)->first_line <= line)
            low = middle + 1;
        else
            high = middle;
    }
    return low - 1;
}

/* A name in angle brackets, such as <lambda>, has no definition of its own. */
static int scope_around(GArray *scopes, const char *name, guint32 line)
{
    int index = last_begun(scopes, line);

    if (index == NO_SCOPE || g_str_equal(name, "<module>"))
        return NO_SCOPE;

    const struct definition *scope = scope_at(scopes, index);
    if (*name != '<')
        return scope->first_line == line && g_str_equal(scope->name, name) ? scope->outer
                                                                           : NO_SCOPE;
    while (index != NO_SCOPE &&
           (line < scope_at(scopes, index)->body_line || line > scope_at(scopes, index)->last_line))
        index = scope_at(scopes, index)->outer;
    return index;
}

char *hc_python_scopes_qualify(struct hc_python_scopes *scopes, const char *name, const char *path,
                               guint32 line)
{
    GArray *all = scopes_of(scopes, path);
    GString *qualified = g_string_new(name);
    int index = all ? scope_around(all, name, line) : NO_SCOPE;

    for (int depth = 0; index != NO_SCOPE && depth < MOST_NESTING; depth++) {
        const struct definition *scope = scope_at(all, index);

        g_string_prepend(qualified, scope->is_class ? "." : ".<locals>.");
        g_string_prepend(qualified, scope->name);
        index = scope->outer;
    }
    return g_string_free(qualified, FALSE);
}
