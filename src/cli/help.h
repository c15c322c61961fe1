/*
 * help.h - lays out --help in 80 columns.
 *
 * completion.sh reads this layout to learn the commands, the flags and their words.
 */
#pragma once

#include "cli/usage.h"

#include <stdio.h>

/* `options` has all of the command's flags. */
void hc_help_print(const char *command, const struct hc_usage *usage,
                   const struct hc_option *options);

void hc_help_print_heading(FILE *stream, const char *heading);

/* A command, or a word that stands for an operand, with what it means. */
void hc_help_print_word(FILE *stream, const char *word, const char *meaning);
