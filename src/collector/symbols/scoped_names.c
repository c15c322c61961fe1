#include "collector/symbols/scoped_names.h"

#include "collector/symbols/attributes.h"
#include "collector/symbols/languages.h"

#include <dwarf.h>
#include <glib.h>
#include <stdbool.h>

/* Damaged DWARF may refer in a circle. */
enum { MOST_STEPS = 64 };

struct hc_scoped_names {
    GHashTable *children; /* by an entry's `addr`, those of its children, in rising order */
};

struct hc_scoped_names *hc_scoped_names_new(void)
{
    struct hc_scoped_names *names = g_new(struct hc_scoped_names, 1);
    names->children = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    return names;
}

void hc_scoped_names_free(struct hc_scoped_names *names)
{
    g_hash_table_unref(names->children);
    g_free(names);
}

static const GPtrArray *children_of(struct hc_scoped_names *names, Dwarf_Die *parent)
{
    GPtrArray *children = g_hash_table_lookup(names->children, parent->addr);
    if (children)
        return children;

    Dwarf_Die child;
    children = g_ptr_array_new();
    for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child))
        g_ptr_array_add(children, child.addr);
    g_hash_table_insert(names->children, parent->addr, children);
    return children;
}

/* The child that is `die` or holds it: the last to start no later. */
static void *child_towards(const GPtrArray *children, const Dwarf_Die *die)
{
    guint low = 0;
    for (guint high = children->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if ((uintptr_t)children->pdata[middle] <= (uintptr_t)die->addr)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? children->pdata[low - 1] : NULL;
}

static bool is_scope(Dwarf_Die *die)
{
    int tag = dwarf_tag(die);
    return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_subprogram ||
           tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

/* Entries have no link to their parent, and dwarf_getscopes_die() walks the unit for each. */
static bool find_scope_around(struct hc_scoped_names *names, Dwarf_Die *die, Dwarf_Die *scope)
{
    Dwarf_Die outer;
    bool found = false;
    if (!dwarf_diecu(die, &outer, NULL, NULL))
        return false;
    for (int step = 0; step < MOST_STEPS; step++) {
        void *child = child_towards(children_of(names, &outer), die);
        if (child == die->addr)
            return found;
        if (!child || !dwarf_die_addr_die(dwarf_cu_getdwarf(die->cu), child, &outer))
            return false;
        if (is_scope(&outer)) {
            *scope = outer;
            found = true;
        }
    }
    return false;
}

/* Only the first declaration lies within its scopes. */
static Dwarf_Die declaration_of(Dwarf_Die die)
{
    Dwarf_Attribute link;
    for (int step = 0; step < MOST_STEPS; step++) {
        Dwarf_Die earlier;
        if (!dwarf_attr(&die, DW_AT_abstract_origin, &link) &&
            !dwarf_attr(&die, DW_AT_specification, &link))
            break;
        if (!dwarf_formref_die(&link, &earlier))
            break;
        die = earlier;
    }
    return die;
}

/* In C, a linkage name is only some private alias. */
static const char *mangled_name(Dwarf_Die *die)
{
    const char *linkage = hc_text_attribute(die, DW_AT_linkage_name);
    bool is_mangled =
        linkage && (g_str_has_prefix(linkage, "_Z") || g_str_has_prefix(linkage, "_R") ||
                    (g_str_has_prefix(linkage, "_D") && g_ascii_isdigit(linkage[2])));
    return is_mangled ? linkage : NULL;
}

/* `inner` is the name of what the entry holds. */
static char *own_name(Dwarf_Die *die, const char *inner)
{
    const char *name = hc_text_attribute(die, DW_AT_name);
    if (name)
        return g_strdup(name);
    if (dwarf_tag(die) == DW_TAG_namespace)
        return g_strdup("(anonymous namespace)");
    return g_strdup_printf(
        "{%s:%d:%d}", g_str_has_prefix(inner, "::operator()") ? "lambda" : "unnamed type",
        hc_number_attribute(die, DW_AT_decl_line), hc_number_attribute(die, DW_AT_decl_column));
}

/* Its symbol, which names the copies that were not inlined, has no namespace. */
static bool is_extern_c(Dwarf_Die *die, Dwarf_Die *scope)
{
    return dwarf_hasattr_integrate(die, DW_AT_external) && dwarf_tag(scope) == DW_TAG_namespace;
}

static bool is_ada(Dwarf_Die *die)
{
    Dwarf_Die unit;
    int language = dwarf_diecu(die, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1;
    return language == DW_LANG_Ada83 || language == DW_LANG_Ada95;
}

char *hc_scoped_name(struct hc_scoped_names *names, Dwarf_Die *function)
{
    if (!hc_text_attribute(function, DW_AT_name) && !mangled_name(function))
        return g_strdup("?");
    if (!mangled_name(function) && is_ada(function)) /* its name includes its scopes */
        return hc_ada_name(hc_text_attribute(function, DW_AT_name));

    GString *name = g_string_new(NULL);
    Dwarf_Die die = *function;
    for (int step = 0; step < MOST_STEPS; step++) {
        const char *mangled = mangled_name(&die);
        g_autofree char *part =
            mangled ? hc_languages_name(NULL, mangled) : own_name(&die, name->str);
        g_string_prepend(name, part ? part : "?");
        if (mangled)
            break;

        Dwarf_Die declaration = declaration_of(die);
        if (!find_scope_around(names, &declaration, &die) || is_extern_c(&declaration, &die))
            break;
        g_string_prepend(name, "::");
    }
    return g_string_free(name, FALSE);
}
