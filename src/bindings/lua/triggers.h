/* triggers.h - calls each state's Lua function for its own hot functions. */
#pragma once

#include <lua.h>

/* Pops the state's new function, or nil for none. Returns 0 or a negative errno value. */
int hc_lua_listen_for_triggers(lua_State *L);
