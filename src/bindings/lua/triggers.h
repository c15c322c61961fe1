/* triggers.h - calls each state's Lua function for its own hot functions. */
#pragma once

#include <lua.h>

/* Pops the state's new function, or nil for none. Returns 0 or a negative errno value. */
int hc_lua_listen(lua_State *L);

/* For a hook, after paying. Returns how many there were. Raises no error. */
int hc_lua_deliver_triggers(lua_State *L);
