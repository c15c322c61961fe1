/*
 * closure.h - the one thing that the module knows of Lua's private layout (lobject.h, 5.4).
 *
 * A closure's fourth word is its code: the prototype of a Lua closure, or the function of a C one.
 * It is only ever compared, never followed.
 */
#pragma once

#include <lua.h>

/* The value at `index` must be a Lua function, or a C function that has upvalues. */
static inline void **hc_lua_closure_code(lua_State *L, int index)
{
    return (void **)lua_topointer(L, index) + 3;
}
