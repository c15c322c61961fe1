/*
 * catalog.h - one copy of each thing that samples refer to. Such a thing is an *entry*.
 *
 * The catalog owns its entries, and constructors copy what they are given. An entry lasts until a
 * sweep (sweep.h) finds that nothing needs it. Text is never NULL ("" is unknown) and is exactly
 * what the target gave, so it may hold any bytes; equal texts of one catalog are the same pointer.
 * An `index` is a place in the catalog's array of that kind, where an entry always comes after
 * those of its kind that it refers to.
 */
#pragma once

#include "base/frame.h"

#include <glib.h>
#include <stdbool.h>

/* Constructors cut longer text, so that whatever the model holds fits in a log. */
enum { HC_MOST_TEXT_BYTES = 1 << 20 };

/* An entry refers only to entries of its own kind, or of an earlier one. */
enum hc_entry_kind {
    HC_MODULES,
    HC_OBJECTS,
    HC_SITES,
    HC_NODES,
    HC_PROCESSES,
    HC_THREADS,
    HC_COMPILES,
    HC_FINGERPRINTS,
    HC_ENTRY_KINDS,
};

/* Every kind of entry begins with its index. */
static inline guint hc_index_of(const void *entry)
{
    return *(const guint *)entry;
}

struct hc_module {
    guint index;
    const char *name; /* "libc.so.6" */
    const char *path;
    const char *build_id; /* hex */
    guint32 code_crc;     /* of its executable segments, if it has no build id; 0 if unknown */
    bool is_interpreter;  /* it runs scripts: the python program, or libpython */
};

enum hc_object_kind { HC_OBJECT_NATIVE, HC_OBJECT_JIT, HC_OBJECT_INTERP, HC_OBJECT_KINDS };
extern const char *const hc_object_kind_names[HC_OBJECT_KINDS];

/* A function, or any other piece of code that is charged as one. */
struct hc_object {
    guint index;
    enum hc_object_kind kind;
    const char *name;
    const struct hc_module *module; /* or NULL */
    const char *file;
    guint32 line;
    guint64 start; /* with a module, addresses are the file's own */
    guint64 end;
    const struct hc_object *origin; /* what a jit object was compiled from, or NULL */
    bool is_script;                 /* a Python function, in its place among native frames */
};

/* The object that takes the charges and triggers of this one. */
static inline const struct hc_object *hc_object_source(const struct hc_object *object)
{
    return object->origin ? object->origin : object;
}

/* The object for time in which guest frames were wanted, and there was none. */
#define HC_NAME_OUTSIDE "[outside guest code]"

/* The object for time in a callback or a compile attempt. */
#define HC_NAME_COMPILER "[compiler]"

/* The object for code that lies in no file, and that nothing has named. */
#define HC_NAME_ANONYMOUS "[anonymous code]"

/* The object that stands for cold functions whose code is gone. See totals.h. */
#define HC_NAME_FOLDED "[cold functions]"

/* What a function is called if its runtime gives it an empty name. */
#define HC_NAME_NAMELESS "(anonymous)"

/* A place in the source. Inlining makes a chain of them, innermost first. */
struct hc_site {
    guint index;
    guint depth;         /* 1 for a site with no `outer` */
    const char *inlined; /* the inlined function that holds the line; "" for the object itself */
    const char *file;
    guint32 line;
    const struct hc_site *outer; /* where `inlined` was called, or NULL */
};

/* A frame of the call tree. Following `parent` gives its stack, innermost first. */
struct hc_node {
    guint index;
    guint depth;                  /* 1 for an outermost frame */
    const struct hc_node *parent; /* NULL for an outermost frame */
    const struct hc_object *object;
    const struct hc_site *site; /* or NULL */
    guint32 line;               /* in the object's own source, or 0 */
    enum hc_stack_end end;      /* whether the stack was cut; the same on all of its frames */
    bool provisional;           /* its object may be replaced, when a name comes late */
    bool in_builtin;            /* only in script stacks: it stands for a builtin that it called */
};

/* A process between one fork or exec and the next. */
struct hc_process {
    guint index;
    guint32 pid;
    guint64 serial;                  /* unlike an index, it lasts and is never used again */
    const struct hc_process *parent; /* the nearest ancestor in the catalog, or NULL */
    const char *command;
    guint32 name_bytes;  /* of the first argument, if that is not the first word; or 0 */
    const char *program; /* the last part of the command's first argument */
    guint run;           /* see runs.h */
};

struct hc_thread {
    guint index;
    guint32 tid;
    guint64 serial;
    const struct hc_process *process;
    const char *name; /* the latest */
};

/* An attempt to compile `object`, once its outcome is known. */
struct hc_compile {
    guint index;
    const struct hc_object *object;
    guint64 begin_ns;
    guint64 cost_ns;
    bool done;
    bool owns_helpers;  /* native callees count as its time; not so in logs of release 1.0.0 */
    const char *reason; /* why it was declined */

    /* Only if done. */
    guint64 start;
    guint64 end;
    GBytes *code;                       /* or NULL */
    guint16 machine;                    /* ELF's number for its processor; only in a loaded log */
    const struct hc_object *jit_object; /* takes the samples inside the code; or NULL */
    const struct hc_compile *replaces;  /* an earlier done attempt in the catalog, or NULL */
    bool freed;
    guint64 freed_ns;

    guint run; /* see runs.h */
};

/* What a source file was like during the run. */
struct hc_fingerprint {
    guint index;
    const char *path;
    guint64 size;
    guint64 mtime_ns;        /* since 1970 */
    const char *sha256;      /* hex */
    bool has_other_versions; /* as when the file was edited between merged runs */
};

struct hc_catalog {
    union {
        GPtrArray *entries[HC_ENTRY_KINDS];
        struct {
            GPtrArray *modules, *objects, *sites, *nodes;
            GPtrArray *processes, *threads, *compiles, *fingerprints;
        };
    };
    guint provisional_nodes;
    bool has_scripts; /* whether any object has ever been a Python function */
    guint64 text_bytes;
    guint64 code_bytes; /* that the compiles hold */

    /* Only for catalog.c and sweep.c. */
    GHashTable *sets[HC_ENTRY_KINDS]; /* NULL for the kinds of which no two entries are equal */
    GHashTable *texts;
    guint64 serials;
};

struct hc_catalog *hc_catalog_new(void);
void hc_catalog_free(struct hc_catalog *catalog);

/* How many entries it has, of all kinds. */
guint64 hc_catalog_size(const struct hc_catalog *catalog);

/* The catalog's own copy of `text`; NULL gives "". */
const char *hc_catalog_text(struct hc_catalog *catalog, const char *text);

/* These return the entry that is equal to what they are given, adding it if there is none. */
const struct hc_module *hc_catalog_module(struct hc_catalog *catalog, const char *name,
                                          const char *path, const char *build_id);
const struct hc_module *hc_catalog_module_like(struct hc_catalog *catalog,
                                               const struct hc_module *like);
const struct hc_object *hc_catalog_object(struct hc_catalog *catalog, const struct hc_object *like);
const struct hc_site *hc_catalog_site(struct hc_catalog *catalog, const char *inlined,
                                      const char *file, guint32 line, const struct hc_site *outer);
/* `end` is read only for an outermost frame: the others take their parent's. */
const struct hc_node *hc_catalog_node(struct hc_catalog *catalog, const struct hc_node *parent,
                                      const struct hc_object *object, guint32 line,
                                      const struct hc_site *site, enum hc_stack_end end);
/* The same frame under another parent. */
const struct hc_node *hc_catalog_node_like(struct hc_catalog *catalog, const struct hc_node *parent,
                                           const struct hc_node *like);

/* A log has the mark only if it is made before the module's first window is written. */
void hc_catalog_mark_interpreter(struct hc_catalog *catalog, const struct hc_module *module);

/* Always a new node, so that hc_catalog_name_node() can give it and its samples another object. */
const struct hc_node *hc_catalog_add_provisional_node(struct hc_catalog *catalog,
                                                      const struct hc_node *parent,
                                                      const struct hc_object *object,
                                                      enum hc_stack_end end);
void hc_catalog_name_node(struct hc_catalog *catalog, const struct hc_node *provisional,
                          const struct hc_object *object);

/* The first fingerprint of a path stands, and notes if others differ. Finding may give NULL. */
void hc_catalog_add_fingerprint(struct hc_catalog *catalog, const struct hc_fingerprint *like);
const struct hc_fingerprint *hc_catalog_find_fingerprint(const struct hc_catalog *catalog,
                                                         const char *path);

const struct hc_process *hc_catalog_add_process(struct hc_catalog *catalog,
                                                const struct hc_process *parent, guint32 pid,
                                                const char *command);
/* Says how long the first argument is, if that may hold a space. 0 takes the first word. */
void hc_catalog_name_program(struct hc_catalog *catalog, const struct hc_process *process,
                             size_t name_bytes);
const struct hc_thread *hc_catalog_add_thread(struct hc_catalog *catalog,
                                              const struct hc_process *process, guint32 tid,
                                              const char *name);
/* Returns false if the name is the same. */
bool hc_catalog_rename_thread(struct hc_catalog *catalog, const struct hc_thread *thread,
                              const char *name);

/* Reads the fields of `like` from `object` to `replaces`, and takes a reference to its code. */
const struct hc_compile *hc_catalog_add_compile(struct hc_catalog *catalog,
                                                const struct hc_compile *like);
/* Takes a reference to `code`. NULL lets go of the code that it had. */
void hc_catalog_set_code(struct hc_catalog *catalog, const struct hc_compile *compile,
                         GBytes *code);
/* Returns false if it was freed already. */
bool hc_catalog_free_compile(struct hc_catalog *catalog, const struct hc_compile *compile,
                             guint64 time_ns);

void hc_catalog_delay_compile(struct hc_catalog *catalog, const struct hc_compile *compile,
                              guint64 delay_ns);

/* For sweep.c: frees an entry, and leaves its place in the array to the caller. */
void hc_catalog_release(struct hc_catalog *catalog, enum hc_entry_kind kind, void *entry);
