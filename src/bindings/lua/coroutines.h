/* coroutines.h - stand-ins for the functions that run a coroutine, which note that it runs. */
#pragma once

#include <lua.h>

/* Takes note of Lua's own functions, from a fresh coroutine library on top of the stack. */
void hc_lua_coroutines_learn(lua_State *L);

int hc_lua_resume(lua_State *L);
int hc_lua_wrap(lua_State *L);
int hc_lua_close(lua_State *L);

/* The code of a function that hc_lua_wrap() returns. */
int hc_lua_call_wrapped(lua_State *L);

/* If Lua's own coroutine.wrap made the function at `index`, has it note its runs as ours do. */
void hc_lua_adopt_wrapped(lua_State *L, int index);
