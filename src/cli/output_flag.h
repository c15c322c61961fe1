/* output_flag.h - the file that a command's --output names. "-" is standard output. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* /dev/stdout too, so that a file that the shell opened is written to and not replaced. */
bool hc_output_flag_is_standard(const char *output);

/* Exits with a usage error if it has no name, or is one of the NULL-ended `logs`. */
void hc_output_flag_check(const char *command, const char *output, char *const *logs);

/* As in destination.h, but these say why they fail. Standard output is left open. */
FILE *hc_output_flag_open(const char *output);
bool hc_output_flag_close(FILE *stream, const char *output);
