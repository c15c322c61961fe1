#include "bindings/lua/payback.h"

#include "bindings/lua/objects.h"

#include <lauxlib.h>
#include <math.h>
#include <string.h>

int hc_lua_set_cost(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TFUNCTION);

    double ms = luaL_checknumber(L, 2);
    luaL_argcheck(L, isfinite(ms) && ms >= 0, 2, "must be a number of milliseconds, 0 or more");
    hc_lua_object_set_cost(L, 1, ms);
    return 0;
}

static void set_number(lua_State *L, const char *field, double value)
{
    lua_pushnumber(L, value);
    lua_setfield(L, -2, field);
}

void hc_lua_add_stats(lua_State *L, const struct hotcharge_stats *stats)
{
    set_number(L, "interpreted_ms", stats->interpreted_ms);
    set_number(L, "compiled_ms", stats->compiled_ms);
    set_number(L, "saving_ms", stats->saving_ms);
    lua_pushinteger(L, stats->line);
    lua_setfield(L, -2, "hottest_line"); /* a row's `line` is where its function begins */
}

int hc_lua_stats(lua_State *L)
{
    struct hotcharge_stats stats = {0};

    luaL_checktype(L, 1, LUA_TFUNCTION);

    hotcharge_code code = hc_lua_object_if_any(L, 1);
    if (code)
        hotcharge_code_stats(code, &stats, sizeof stats);
    lua_newtable(L);
    hc_lua_add_stats(L, &stats);
    return 1;
}

/* A first run has no list yet, so a failure is a result and not an error. */
int hc_lua_warm_start(lua_State *L)
{
    const char *path = luaL_checkstring(L, 1);
    int result = hotcharge_warm_start(path);

    if (result >= 0) {
        lua_pushinteger(L, result);
        return 1;
    }
    luaL_pushfail(L);
    lua_pushfstring(L, "%s: %s", path, strerror(-result));
    return 2;
}
