/* tables.h - the module's private tables, which live in the registry under a static's address. */
#pragma once

#include <lua.h>

/* `weakness` is "k", "v" or NULL. */
static inline void hc_lua_make_table(lua_State *L, const char *key, const char *weakness)
{
    lua_newtable(L);
    lua_newtable(L);
    lua_pushstring(L, weakness);
    lua_setfield(L, -2, "__mode");
    lua_setmetatable(L, -2);
    lua_rawsetp(L, LUA_REGISTRYINDEX, key);
}
