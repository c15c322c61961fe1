/* payback.h - what a script says and asks about whether compiling a function pays. */
#pragma once

#include "hotcharge.h"

#include <lua.h>

int hc_lua_set_cost(lua_State *L);
int hc_lua_stats(lua_State *L);
int hc_lua_warm_start(lua_State *L);

/* Adds the fields to the table on top of the stack. */
void hc_lua_add_stats(lua_State *L, const struct hotcharge_stats *stats);
