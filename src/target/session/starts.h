/* starts.h - counts the starts of sampling, and changes the settings that depend on them. */
#pragma once

#include "base/settings.h"

enum hc_starter { HC_STARTED_BY_PRELOAD, HC_STARTED_BY_HOST };

/* Each returns 0 or an errno value. */
int hc_start_sampling(enum hc_starter starter);
int hc_stop_sampling(void);
int hc_change_setting(enum hc_setting_id id, double value);
