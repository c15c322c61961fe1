#include "collector/symbols/languages.h"

#include "collector/symbols/guarded_demangle.h"
#include "common/demangle.h"

#include <glib.h>
#include <string.h>

#define DIGITS "0123456789"
#define OBJC_CLASS "__objc_class_name_"

static const char *const ada_library[] = {"ada", "gnat", "interfaces", "system", NULL};

struct hc_languages {
    GHashTable *ada_units; /* the outermost ones */
    GHashTable *ocaml_modules;
    GHashTable *haskell_closures;
    GHashTable *objc_classes;
    bool has_gccgo;
};

static GHashTable *new_set(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

struct hc_languages *hc_languages_new(void)
{
    struct hc_languages languages = {new_set(), new_set(), new_set(), new_set(), false};

    return g_memdup2(&languages, sizeof languages);
}

void hc_languages_free(struct hc_languages *languages)
{
    g_hash_table_unref(languages->ada_units);
    g_hash_table_unref(languages->ocaml_modules);
    g_hash_table_unref(languages->haskell_closures);
    g_hash_table_unref(languages->objc_classes);
    g_free(languages);
}

static bool has(GHashTable *set, const char *start, const char *end)
{
    g_autofree char *key = g_strndup(start, end - start);

    return g_hash_table_contains(set, key);
}

static const char *end_of(const char *text)
{
    return text + strlen(text);
}

/* Every symbol meets these two. Unlike GLib's, they are inlined, and so know their lengths. */
static inline bool has_prefix(const char *text, const char *prefix)
{
    return *text == *prefix && strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Where `suffix` starts, or NULL. */
static inline const char *find_suffix(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    const char *start = text + length - MIN(suffix_length, length);

    return length >= suffix_length && memcmp(start, suffix, suffix_length) == 0 ? start : NULL;
}

void hc_languages_notice(struct hc_languages *languages, const char *symbol)
{
    const char *end;

    if (has_prefix(symbol, "_Z"))
        return;
    /* Its run-time library is often stripped of the rest. */
    if (g_str_equal(symbol, "__gnat_runtime_initialize"))
        for (const char *const *unit = ada_library; *unit; unit++)
            g_hash_table_add(languages->ada_units, g_strdup(*unit));
    else if (find_suffix(symbol, ".adb") || find_suffix(symbol, ".ads"))
        g_hash_table_add(languages->ada_units, g_strndup(symbol, strcspn(symbol, "-.")));
    else if (find_suffix(symbol, "___elabs") || find_suffix(symbol, "___elabb"))
        g_hash_table_add(languages->ada_units, g_strndup(symbol, strstr(symbol, "__") - symbol));
    else if (has_prefix(symbol, "caml") && (end = find_suffix(symbol, "code_begin")))
        g_hash_table_add(languages->ocaml_modules, g_strndup(symbol, end - symbol));
    else if ((end = find_suffix(symbol, "_closure")))
        g_hash_table_add(languages->haskell_closures, g_strndup(symbol, end - symbol));
    else if (has_prefix(symbol, OBJC_CLASS))
        g_hash_table_add(languages->objc_classes, g_strdup(symbol + strlen(OBJC_CLASS)));
    else if (has_prefix(symbol, "__go_") || find_suffix(symbol, "..import"))
        languages->has_gccgo = true;
}

/* Drops a last `separator` and number, by which a compiler tells namesakes apart. */
static void drop_number(GString *name, const char *separator)
{
    const char *last = g_strrstr(name->str, separator);
    const char *number = last ? last + strlen(separator) : "";

    if (*number && last > name->str && number[strspn(number, DIGITS)] == '\0')
        g_string_truncate(name, last - name->str);
}

static void append_replacing(GString *name, const char *start, const char *end, const char *old,
                             const char *new)
{
    for (const char *at = start; at < end;) {
        bool is_old = (size_t)(end - at) >= strlen(old) && strncmp(at, old, strlen(old)) == 0;

        g_string_append_len(name, is_old ? new : at, is_old ? (gssize)strlen(new) : 1);
        at += is_old ? strlen(old) : 1;
    }
}

/* Reads exactly `digits` hex digits of a printable character. Returns 0 if they are not there. */
static gunichar character_at(const char *at, size_t digits)
{
    gunichar character = 0;

    for (size_t i = 0; i < digits; i++) {
        if (!g_ascii_isxdigit(at[i]))
            return 0;
        character = character * 16 + g_ascii_xdigit_value(at[i]);
    }
    return g_unichar_validate(character) && g_unichar_isprint(character) ? character : 0;
}

static void append_ada_name(GString *name, const char *start)
{
    const char *elaboration = find_suffix(start, "___elabs") ?: find_suffix(start, "___elabb");
    append_replacing(name, start, elaboration ?: end_of(start), "__", ".");
    if (elaboration)
        g_string_append(name, find_suffix(start, "s") ? "'Elab_Spec" : "'Elab_Body");
    drop_number(name, "."); /* of a nested one */
    drop_number(name, "."); /* of an overloaded one */
}

char *hc_ada_name(const char *encoded)
{
    GString *name = g_string_new(NULL);

    append_ada_name(name, encoded);
    return g_string_free(name, FALSE);
}

/* Each of these appends the name and returns true, if the symbol is of its language. */

/* shapes__area__2 is shapes.area, and _ada_run is run. */
static bool decode_ada(struct hc_languages *languages, const char *symbol, GString *name)
{
    bool is_main = has_prefix(symbol, "_ada_");
    const char *start = is_main ? symbol + strlen("_ada_") : symbol;
    const char *unit_end = strstr(start, "__") ?: is_main ? end_of(start) : NULL;
    if (!unit_end || !has(languages->ada_units, start, unit_end))
        return false;

    append_ada_name(name, start);
    return true;
}

/* camlStdlib__List__map_482 is Stdlib.List.map. Since OCaml 5.1, "." or "$" ends the module. */
static bool decode_ocaml(struct hc_languages *languages, const char *symbol, GString *name)
{
    enum { LONGEST_MODULE = 512 };
    const char *function = NULL;
    if (!has_prefix(symbol, "caml"))
        return false;
    for (const char *at = symbol; *at && at < symbol + LONGEST_MODULE; at++)
        if (strchr("_.$", *at) && has(languages->ocaml_modules, symbol, at + 1))
            function = at + 1;
    if (!function)
        return false;

    append_replacing(name, symbol + strlen("caml"), function - (function[-1] == '_' ? 2 : 1), "__",
                     ".");
    g_string_append_c(name, '.');
    for (const char *at = function; *at; at++) {
        gunichar escaped = *at == '$' ? character_at(at + 1, 2) : 0;

        g_string_append_c(name, escaped ? (char)escaped : *at);
        at += escaped ? 2 : 0;
    }
    if (!has_prefix(function, "fun_")) /* which has only its number for a name */
        drop_number(name, "_");
    return true;
}

/* base_GHCziList_zdwlenAcc_info is GHC.List.$wlenAcc: a package, if any, a module and a name. */
static bool decode_haskell(struct hc_languages *languages, const char *symbol, GString *name)
{
    static const char codes[] = "abcdeghilmnpqrstuvz", meanings[] = "&|^$=>#.<-!+'\\/*_%z";
    static const char capital_codes[] = "LRMNCZ", capital_meanings[] = "()[]:Z";
    const char *end = find_suffix(symbol, "_info");
    if (!end || !has(languages->haskell_closures, symbol, end))
        return false;

    const char *function = memrchr(symbol, '_', end - symbol);
    const char *package_end = function ? memrchr(symbol, '_', function - symbol) : NULL;
    const char *module = package_end ? package_end + 1 : symbol;
    if (!function || !g_ascii_isupper(*module))
        return false;
    for (const char *at = module; at < end; at++) {
        const char *code;

        if (*at == 'z' && (code = strchr(codes, at[1])))
            g_string_append_c(name, meanings[code - codes]);
        else if (*at == 'Z' && (code = strchr(capital_codes, at[1])))
            g_string_append_c(name, capital_meanings[code - capital_codes]);
        else {
            g_string_append_c(name, *at == '_' ? '.' : *at);
            continue;
        }
        at++;
    }
    return true;
}

/* _i_Shape_Extras_scale_by_ is -[Shape(Extras) scale:by:]. A ":" is written as "_" is. */
static bool decode_objc(struct hc_languages *languages, const char *symbol, GString *name)
{
    enum { LONGEST_CLASS = 512 };
    if (!has_prefix(symbol, "_i_") && !has_prefix(symbol, "_c_"))
        return false;

    const char *class = symbol + strlen("_i_");
    const char *class_end = NULL;
    for (const char *at = class; *at && at < class + LONGEST_CLASS; at++)
        if (*at == '_' && has(languages->objc_classes, class, at))
            class_end = at;

    const char *category_end = class_end ? strchr(class_end + 1, '_') : NULL;
    if (!category_end)
        return false;
    g_string_append_printf(name, "%c[%.*s", symbol[1] == 'i' ? '-' : '+', (int)(class_end - class),
                           class);
    if (category_end > class_end + 1)
        g_string_append_printf(name, "(%.*s)", (int)(category_end - class_end - 1), class_end + 1);

    const char *selector = category_end + 1;
    const char *words = selector + strspn(selector, "_");
    g_string_append_printf(name, " %.*s", (int)(words - selector), selector);
    append_replacing(name, words, end_of(words), "_", find_suffix(words, "_") ? ":" : "_");
    g_string_append_c(name, ']');
    return true;
}

/* net_1http.read__all..func1 is net/http.read_all.func1, as Go's own compiler has it. */
static bool decode_gccgo(struct hc_languages *languages, const char *symbol, GString *name)
{
    static const char codes[] = "_0123456789abc", meanings[] = "_./*,{}[]()\" ;";
    const char *dot = strchr(symbol, '.');
    if (!languages->has_gccgo || !dot || g_ascii_isdigit(dot[1]))
        return false;

    for (const char *at = symbol; *at; at++) {
        const char *code = *at == '_' && at[1] ? strchr(codes, at[1]) : NULL;
        size_t digits = *at != '_' ? 0 : at[1] == 'x' ? 2 : at[1] == 'u' ? 4 : at[1] == 'U' ? 8 : 0;
        gunichar escaped = digits ? character_at(at + 2, digits) : 0;

        if (code) {
            g_string_append_c(name, meanings[code - codes]);
            at++;
        } else if (escaped) {
            g_string_append_unichar(name, escaped);
            at += 1 + digits;
        } else if (at[0] != '.' || at[1] != '.') {
            g_string_append_c(name, *at);
        }
    }
    return true;
}

/* P$DEMO$_$TSHAPE_$__$$_AREA$LONGINT$$DOUBLE is DEMO.TSHAPE.AREA. Types follow a name's "$". */
static bool decode_pascal(const char *symbol, GString *name)
{
    const char *last = *symbol && symbol[1] ? strstr(symbol + 2, "_$$_") : NULL;
    if (!last)
        return false;

    const char *unit = has_prefix(symbol, "P$") ? symbol + strlen("P$") : symbol;
    const char *scopes = g_strstr_len(unit, last - unit, "$_$");
    g_string_append_len(name, unit, (scopes ?: last) - unit);
    for (const char *at = scopes ? scopes + strlen("$_$") : last; at < last;) {
        const char *end = g_strstr_len(at, last - at, "_$_") ?: last;
        const char *types = memchr(at, '$', end - at);

        g_string_append_printf(name, ".%.*s", (int)((types ?: end) - at), at);
        at = end + strlen("_$_");
    }

    const char *function = last + strlen("_$$_");
    function += *function == '$'; /* of an operator */
    g_string_append_printf(name, ".%.*s", (int)strcspn(function, "$"), function);
    return true;
}

static char *decode(const char *symbol, void *languages)
{
    char *demangled = hc_guarded_demangle(symbol);
    if (demangled)
        return demangled;

    GString *name = g_string_new(NULL);
    bool is_decoded =
        decode_pascal(symbol, name) ||
        (languages &&
         (decode_ocaml(languages, symbol, name) || decode_ada(languages, symbol, name) ||
          decode_haskell(languages, symbol, name) || decode_objc(languages, symbol, name) ||
          decode_gccgo(languages, symbol, name)));
    return g_string_free(name, !is_decoded);
}

char *hc_languages_name(struct hc_languages *languages, const char *symbol)
{
    return hc_display_name_with(symbol, decode, languages);
}
