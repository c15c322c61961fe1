/*
 * python_codes.h - what one process image has said of its Python code objects.
 *
 * The process remembers one id at each of HC_DESCRIBED_PYTHON_CODES places, and describes any other
 * again. So this keeps the same ones, and a few that were displaced, for samples that are on their
 * way. It stays that small however much code the process makes and frees.
 */
#pragma once

#include "channel/records.h"
#include "collector/naming/python_scopes.h"
#include "model/profile/sweep.h"

struct hc_python_codes;

struct hc_python_codes *hc_python_codes_new(struct hc_catalog *catalog,
                                            struct hc_python_scopes *scopes);
void hc_python_codes_free(struct hc_python_codes *codes);
void hc_python_codes_keep(const struct hc_python_codes *codes, struct hc_sweep *sweep);

void hc_python_codes_add(struct hc_python_codes *codes, const struct hc_python_code_record *record);

/* The function of an HC_FRAME_PYTHON, or NULL. */
const struct hc_object *hc_python_codes_find(struct hc_python_codes *codes,
                                             const struct hc_frame *frame);

/* The detail for a note of HC_NOTE_PYTHON_UNKNOWN. The caller frees it. */
char *hc_python_unknown_text(uint32_t unknown);
