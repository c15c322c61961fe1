/* processes.h - the time of each process or program, as the kernel counted it. */
#pragma once

#include "views/shared/printout.h"

/* Each gives the `most_rows` with the most CPU time. */
void hc_processes_print(const struct hc_profile *profile, bool by_program, size_t most_rows,
                        FILE *stream);
void hc_processes_print_json(const struct hc_profile *profile, bool by_program, size_t most_rows,
                             FILE *stream);

/* Adds the table of programs, if the run was of many processes and has the kernel's figures. */
void hc_append_programs(struct hc_printout *printout, size_t most_rows);
