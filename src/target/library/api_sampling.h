/* api_sampling.h - starting and stopping, and the settings. */
#pragma once

/* For settings that an ancestor has already warned of. */
void hc_skip_settings_warning(void);
