/*
 * python_scopes.h - qualifies the names of Python 3.10's functions, as in Shape.area.
 *
 * Its code objects have only the last part, so the rest comes from the definitions around that line
 * of the source. A name stays as it is if the file cannot be read, or has no such definition there.
 */
#pragma once

#include <glib.h>

/* It remembers a few files. */
struct hc_python_scopes;

struct hc_python_scopes *hc_python_scopes_new(void);
void hc_python_scopes_free(struct hc_python_scopes *scopes);

/* `line` is the code's first, which is that of its first decorator. The caller frees the result. */
char *hc_python_scopes_qualify(struct hc_python_scopes *scopes, const char *name, const char *path,
                               guint32 line);
