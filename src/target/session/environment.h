/* environment.h - what the library reads from, and adds to, the host's environment. */
#pragma once

#include <stdbool.h>

struct hc_environment {
    bool is_preloaded;
    bool wants_output;
    const char *channel; /* the address of an ancestor's, or NULL */
    const char *log;     /* or NULL */
    const char *warm;    /* or NULL */
    const char *library; /* our own path, as the loader has it */
};

/* Applies the settings' variables. A bad one gets a message, and keeps its default. */
struct hc_environment hc_environment_read(void);

/* Returns a copy of `environ`, less LD_PRELOAD, that lasts until the call below; or NULL. */
char **hc_environment_without_preload(void);

/* Tells descendants the channel's address. */
void hc_environment_publish_channel(const char *address);
