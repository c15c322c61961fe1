/* notes.h - what a reader of a log's counts should know. */
#pragma once

#include "traces/traces.h"

#include <jansson.h>

/* A new array of objects, each with a `kind` for programs and a `message` for people. */
json_t *hc_traces_notes(const struct hc_traces *traces);
