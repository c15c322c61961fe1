/* exit_report.h - prints the report on a profile that the collector may not have finished. */
#pragma once

#include "collector/system/output.h"
#include "model/profile/lens.h"

/* What becomes of the processes that are still running. */
enum hc_survivors { HC_NO_SURVIVORS, HC_SURVIVORS_LOGGED, HC_SURVIVORS_UNLOGGED };

/* It goes to stderr if `report` is NULL or fails. */
void hc_print_exit_report(const struct hc_profile *totals, struct hc_lens lens,
                          enum hc_survivors survivors, struct hc_output *report);
