/* settings.h - hotcharge.get() and hotcharge.set(), which turn a refusal into a Lua error. */
#pragma once

#include <lua.h>

int hc_lua_get_setting(lua_State *L);
int hc_lua_set_setting(lua_State *L);
