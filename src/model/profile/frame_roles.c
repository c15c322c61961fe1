#include "model/profile/frame_roles.h"

#include <string.h>

/* The interpreter's helpers are shallow, so this many unnamed calls in a row are a builtin's. */
enum { UNNAMED_RUN_OF_A_BUILTIN = 3 };

/* These lists are of the beginnings of names. */
static const char *const c_library[] = {"libc.so", "libc-2.", "libpthread", "ld-linux",
                                        "ld-musl", "[vdso]",  NULL};

/* What the interpreter asks of the C library for itself, less any leading underscores. */
static const char *const chores[] = {"malloc",        "calloc",
                                     "realloc",       "free",
                                     "cfree",         "libc_malloc",
                                     "libc_calloc",   "libc_realloc",
                                     "libc_free",     "int_",
                                     "mem",           "wmem",
                                     "str",           "wcs",
                                     "bcmp",          "mmap",
                                     "munmap",        "mremap",
                                     "madvise",       "pthread_",
                                     "lll_",          "futex",
                                     "sem_",          "new_sem_",
                                     "tls_get_addr",  "errno_location",
                                     "clock_gettime", NULL};

static const char *const python_api[] = {"Py", "_Py", "pymain_", NULL};

/* Builtins that the interpreter may call directly, once it has specialised the call. */
static const char *const builtins[] = {"cfunction_",
                                       "method_vectorcall_",
                                       "builtin_",
                                       "list_sort",
                                       "sre_",
                                       "zlib_",
                                       "binascii_",
                                       "math_",
                                       "os_",
                                       "time_",
                                       "unicode_split",
                                       "unicode_rsplit",
                                       "unicode_join",
                                       "unicode_replace",
                                       "unicode_find",
                                       "unicode_count",
                                       "unicode_encode",
                                       "unicode_translate",
                                       "bytes_split",
                                       "bytes_join",
                                       "bytes_replace",
                                       "bytes_decode",
                                       "split",
                                       "rsplit",
                                       "replace",
                                       "asciilib_",
                                       "ucs1lib_",
                                       "ucs2lib_",
                                       "ucs4lib_",
                                       "stringlib_",
                                       "min_max",
                                       NULL};

/* Through these go calls of anything, and through the next, calls of types too. */
static const char *const function_calls[] = {"PyObject_Vectorcall", "PyVectorcall_Call",
                                             "_PyVectorcall_Call", NULL};
static const char *const object_calls[] = {"_PyObject_MakeTpCall", "PyObject_Call",
                                           "_PyObject_Call", NULL};

/* What lies between such a call and a Python function or class. */
static const char *const call_plumbing[] = {
    "Py", "_Py", "method_vectorcall", "slot_", "type_", "object_", "tuple", NULL};
static const char *const script_entries[] = {"_PyFunction_Vectorcall", "_PyEval_Vector",
                                             "_PyEval_EvalFrame", "PyEval_EvalCode", NULL};

static bool begins_with_any(const char *name, const char *const *beginnings)
{
    for (; *beginnings; beginnings++)
        if (g_str_has_prefix(name, *beginnings))
            return true;
    return false;
}

/* Code with no symbol is called "MODULE+0x1a40" or "MODULE@plt". */
static bool is_unnamed(const struct hc_object *object)
{
    return object->module && g_str_has_prefix(object->name, object->module->name);
}

static bool is_in_c_library(const struct hc_object *object)
{
    return object->module && begins_with_any(object->module->name, c_library);
}

static bool is_chore(const struct hc_object *object)
{
    const char *name = object->name + strspn(object->name, "_");

    if (g_str_has_prefix(name, "GI_"))
        name += strlen("GI") + strspn(name + strlen("GI"), "_");
    return is_unnamed(object) || begins_with_any(name, chores);
}

/* Such as "python3.12" or "libpython3.12.so", which hold nothing of a host's. */
static bool is_all_python(const struct hc_module *module)
{
    const char *name = module->name;

    return g_str_has_prefix(name, "libpython") || g_str_equal(name, "python") ||
           g_str_has_prefix(name, "python3");
}

/* `python -X perf` runs each function through a stub, which its perf map names after it. */
static bool is_in_interpreter(const struct hc_object *object)
{
    if (object->module)
        return object->module->is_interpreter;
    return object->kind == HC_OBJECT_JIT && !object->origin &&
           (g_str_has_suffix(object->file, ".py") || object->file[0] == '<');
}

/* A host that links the interpreter statically shares its file. */
static bool enters_interpreter(const struct hc_object *object)
{
    return object->module &&
           (is_all_python(object->module) ||
            (object->module->is_interpreter && begins_with_any(object->name, python_api)));
}

/* An extension that is built in names its functions "_module_function". */
static bool is_named_as_builtin(const char *name)
{
    return begins_with_any(name, builtins) || (name[0] == '_' && g_ascii_islower(name[1]));
}

static bool enters_builtin(const struct hc_node *node, guint unnamed_run)
{
    const char *name = node->object->name;
    const char *caller = node->parent->object->name;

    if (unnamed_run > 0)
        return unnamed_run >= UNNAMED_RUN_OF_A_BUILTIN || begins_with_any(caller, function_calls);
    return is_named_as_builtin(name) ||
           ((begins_with_any(caller, function_calls) || begins_with_any(caller, object_calls)) &&
            !begins_with_any(name, call_plumbing));
}

static enum hc_role role_outside(const struct hc_node *node, enum hc_role caller)
{
    bool is_whole = node->end == HC_STACK_WHOLE;

    if (is_whole && caller == HC_ROLE_START && is_in_c_library(node->object))
        return HC_ROLE_START;
    /* The entry point is the program's own, and may have no name. */
    if (g_str_equal(node->object->name, "_start") ||
        g_str_has_prefix(node->object->name, "__libc_start_main"))
        return HC_ROLE_START;
    return enters_interpreter(node->object) ? HC_ROLE_INTERPRETER : HC_ROLE_HOST;
}

static enum hc_role role_in_interpreter(const struct hc_node *node, enum hc_role caller,
                                        guint unnamed_run)
{
    if (caller == HC_ROLE_LIBRARY || caller == HC_ROLE_SERVICE)
        return HC_ROLE_SERVICE;
    if (caller == HC_ROLE_SCRIPT || begins_with_any(node->object->name, script_entries))
        return HC_ROLE_INTERPRETER;
    return caller == HC_ROLE_BUILTIN || enters_builtin(node, unnamed_run) ? HC_ROLE_BUILTIN
                                                                          : HC_ROLE_INTERPRETER;
}

struct hc_frame_role hc_frame_role_of(const struct hc_node *node, struct hc_frame_role caller)
{
    const struct hc_object *object = node->object;
    struct hc_frame_role own = {caller.script, .role = HC_ROLE_LIBRARY};
    bool is_outside = caller.role == HC_ROLE_START || caller.role == HC_ROLE_HOST;
    bool is_called_by_interpreter = caller.role != HC_ROLE_LIBRARY && caller.role != HC_ROLE_SCRIPT;

    if (object->is_script)
        return (struct hc_frame_role){object, .role = HC_ROLE_SCRIPT};
    if (is_outside || g_str_has_prefix(object->name, "__libc_start_main")) {
        own = (struct hc_frame_role){.role = role_outside(node, caller.role)};
    } else if (is_in_interpreter(object)) {
        if (is_unnamed(object))
            own.unnamed_run = MIN(caller.unnamed_run + 1, UNNAMED_RUN_OF_A_BUILTIN);
        own.role = role_in_interpreter(node, caller.role, own.unnamed_run);
    } else if (is_called_by_interpreter && is_in_c_library(object) &&
               (caller.is_chore || is_chore(object))) {
        own.role = caller.role;
        own.is_chore = true;
    }
    return own;
}

struct hc_frame_role *hc_frame_roles(const struct hc_catalog *catalog)
{
    struct hc_frame_role *roles = g_new0(struct hc_frame_role, catalog->nodes->len + 1);

    for (guint i = 0; i < catalog->nodes->len; i++) {
        const struct hc_node *node = catalog->nodes->pdata[i];

        roles[i] = hc_frame_role_of(node, node->parent ? roles[node->parent->index]
                                                       : (struct hc_frame_role){0});
    }
    return roles;
}
