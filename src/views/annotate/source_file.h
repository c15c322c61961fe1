/* source_file.h - reads a source file, but only if it is the one that was profiled. */
#pragma once

#include "model/profile/profile.h"

/* From the best to the worst. */
enum hc_source_status {
    HC_SOURCE_VERIFIED,
    HC_SOURCE_UNVERIFIED, /* the log has no fingerprint of it */
    HC_SOURCE_NEWER,      /* as it was in the run, but modified after its module was built */
    HC_SOURCE_MIXED,      /* the samples are of several versions of it, or builds of its module */
    HC_SOURCE_CHANGED,
    HC_SOURCE_MISSING,
};

extern const char *const hc_source_status_names[];

struct hc_source_search {
    const char *folder; /* where files may have moved to, or NULL */
    bool trusts;        /* an unverified, newer or mixed file is read all the same */
};

struct hc_source_file {
    enum hc_source_status status;
    char *path;       /* of the best file found, or else the recorded one */
    char *problem;    /* in words; NULL if verified */
    GPtrArray *lines; /* valid UTF-8 with no line ends; NULL if it must not be shown */
};

/* A table that owns the files, so that each is read once. */
GHashTable *hc_source_files_new(void);

/* `recorded` is the path in the profile. `module`, which may be NULL, was built from it. */
const struct hc_source_file *
hc_source_files_get(GHashTable *sources, const struct hc_profile *profile, const char *recorded,
                    const struct hc_module *module, const struct hc_source_search *search);
