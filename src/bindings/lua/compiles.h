/*
 * compiles.h - hotcharge.compile_begin(), and the handle that it returns.
 *
 * A handle that is dropped before its outcome is declined. A finished one lasts until it is freed,
 * or its function is collected.
 */
#pragma once

#include "hotcharge.h"

#include <lua.h>
#include <stdbool.h>

void hc_lua_compiles_open(lua_State *L);

int hc_lua_compile_begin(lua_State *L);

/* Pushes a compile's function and then its handle, unless it is not this state's. */
bool hc_lua_push_compile(lua_State *L, hotcharge_compile id);
