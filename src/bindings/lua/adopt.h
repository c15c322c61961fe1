/*
 * adopt.h - puts the module's stand-ins wherever a state holds Lua's own functions.
 *
 * Code that ran before the module may have kept coroutine.resume in a local, wrapped a coroutine or
 * set a hook. So everything reachable is visited, once, when the module is loaded.
 */
#pragma once

#include <lua.h>

void hc_lua_adopt(lua_State *L);
