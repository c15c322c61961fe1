/* code_traces.h - writes the traces that stand for objects and compile attempts. */
#pragma once

#include "model/profile/emitter.h"

/* Each gives its entry the id of its trace. What the entry refers to must have been written. */
void hc_emit_object(struct hc_emitter *emitter, const struct hc_object *object);
void hc_emit_compile(struct hc_emitter *emitter, const struct hc_compile *compile);
