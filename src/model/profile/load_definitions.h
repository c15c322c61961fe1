/* load_definitions.h - what the ops of a log add to the catalog. Nothing in a log is trusted. */
#pragma once

#include "model/profile/loader.h"

/* Does nothing unless the op defines or renames an entry. */
void hc_load_definition(struct hc_loader *loader, enum hc_op op);

/* The run's command, which is its first process's unless the log says otherwise. */
void hc_load_command(struct hc_loader *loader, const char *command);
