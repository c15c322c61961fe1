/*
 * formats.h - writes a profile for other tools; docs/export.md describes each format.
 *
 * A failure to write is left in the stream's error flag.
 */
#pragma once

#include "model/profile/profile.h"

#include <stdio.h>

/* Stands for an empty name, which other tools would skip. */
#define HC_NAME_MISSING "[unnamed]"

void hc_export_folded(const struct hc_profile *profile, FILE *stream);
void hc_export_pprof(const struct hc_profile *profile, FILE *stream);
void hc_export_perf_script(const struct hc_profile *profile, FILE *stream);
void hc_export_warm(const struct hc_profile *profile, FILE *stream);

/* The same as hc_export_pprof(), for a profile whose start is known, in nanoseconds since 1970. */
void hc_export_dated_pprof(const struct hc_profile *profile, guint64 date_ns, FILE *stream);
