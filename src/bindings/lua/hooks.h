/*
 * hooks.h - the safepoint: a hook that a sample sets and that removes itself.
 *
 * A Lua thread has one hook, and setting it restarts its instruction count. So a hook that is not
 * ours is never displaced: one from debug.sethook() pays at its own events instead.
 */
#pragma once

#include <lua.h>

/* For the signal. Lua allows lua_sethook() there, and lua.c does the same for SIGINT. */
void hc_lua_hook_arm(lua_State *thread);

/* Takes note of Lua's own functions, from a fresh debug library on top of the stack. */
void hc_lua_hooks_learn(lua_State *L);

/* If the thread has a hook from debug.sethook(), makes that hook pay too. */
void hc_lua_hook_share(lua_State *thread);

/* Stand-ins for debug.sethook and debug.gethook, which keep all this from the script. */
int hc_lua_sethook(lua_State *L);
int hc_lua_gethook(lua_State *L);
