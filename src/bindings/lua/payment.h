/* payment.h - hands the library the stack that a hook finds, and the stacks of its resumers. */
#pragma once

#include <lua.h>
#include <stdbool.h>

/* Whether the state pays. A hook may outlast profiling, or be armed for another state's sake. */
void hc_lua_set_paying(lua_State *L, bool pays);

/* For a hook: pays from `level` outwards, and delivers triggers. Raises no error. */
void hc_lua_pay(lua_State *L, int level);
