/* wrap_actions.h - sigaction() and its older kin, as the host would find them without us. */
#pragma once

/* For a host whose alternate stack has no room for our signal on top of one of its own. */
void hc_keep_out_of_onstack_handlers(void);
