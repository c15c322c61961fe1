/* names.h - what to call a Lua function, which has no name of its own, and its file. */
#pragma once

#include <lua.h>

/* Pushes a name for the function at the absolute index `function`. `frame` has "Sn" filled in. */
void hc_lua_push_name(lua_State *L, int function, const lua_Debug *frame);

void hc_lua_push_file(lua_State *L, const lua_Debug *frame);
