/* folders.h - the folders of src/, as the table in docs/architecture.md lists them. */
#pragma once

#include "support/support.h"

/* Their names, top row first, for the caller to free. */
GStrv all_folders(void);
GStrv signal_safe_folders(void);

/* Copies src/ into the scratch folder, where a test may spoil it. */
void copy_sources(void);

/* Splits what a command prints into words, for the caller to free. It must succeed. */
GStrv words_from(const char *command);
