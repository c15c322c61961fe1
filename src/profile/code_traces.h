/* code_traces.h - writes the traces that stand for objects and compile attempts. */
#pragma once

#include "profile/emitter.h"

/* Objects must be written in the order of their indexes. */
void hc_emit_object(struct hc_emitter *emitter, const struct hc_object *object);

/* `replaced` is the trace of the attempt that this one replaces, or 0. Returns its own. */
guint64 hc_emit_compile(struct hc_emitter *emitter, const struct hc_compile *compile,
                        guint64 replaced);
