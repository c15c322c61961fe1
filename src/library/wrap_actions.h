/* wrap_actions.h - sigaction() and its older kin, as the host would find them without us. */
#pragma once

#include <stdbool.h>

/* For a host whose alternate stack has no room for our signal on top of one of its own. */
void hc_keep_out_of_onstack_handlers(void);

/* Whether some handler that should block every signal runs with ours let in. */
bool hc_full_handler_masks_are_opened(void);
