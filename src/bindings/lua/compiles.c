#include "bindings/lua/compiles.h"

#include "bindings/lua/objects.h"
#include "bindings/lua/tables.h"

#include <errno.h>
#include <lauxlib.h>
#include <string.h>

#define HANDLE_TYPE "hotcharge.compile"

/* A userdata that holds the library's id, and whose user value is the function. */
enum { FUNCTION = 1 };

/* Registry keys, by address. */
static char by_id;    /* id -> handle, weak in its values */
static char finished; /* function -> the set of its finished handles, weak in its keys */

static hotcharge_compile checked_id(lua_State *L)
{
    return *(const hotcharge_compile *)luaL_checkudata(L, 1, HANDLE_TYPE);
}

static int raise_if_failed(lua_State *L, int error)
{
    if (error == -ENOENT)
        return luaL_error(L, "hotcharge: the compile has been declined or freed");
    if (error == -EALREADY)
        return luaL_error(L, "hotcharge: the compile is already finished");
    if (error == -EINVAL)
        return luaL_error(L, "hotcharge: the compile is not finished");
    if (error < 0)
        return luaL_error(L, "hotcharge: cannot record the compile: %s", strerror(-error));
    return 0;
}

/* Whether the handle at index 1 lives for as long as its function does. */
static void set_kept(lua_State *L, bool is_kept)
{
    lua_rawgetp(L, LUA_REGISTRYINDEX, &finished);
    lua_getiuservalue(L, 1, FUNCTION);
    if (lua_rawget(L, -2) == LUA_TNIL) {
        lua_newtable(L);
        lua_getiuservalue(L, 1, FUNCTION);
        lua_pushvalue(L, -2);
        lua_rawset(L, -5);
    }
    lua_pushvalue(L, 1);
    if (is_kept)
        lua_pushboolean(L, true);
    else
        lua_pushnil(L);
    lua_rawset(L, -3);
}

static int finish(lua_State *L)
{
    raise_if_failed(L, hotcharge_compile_finish(checked_id(L)));
    set_kept(L, true);
    return 0;
}

static int decline(lua_State *L)
{
    hotcharge_compile id = checked_id(L);

    return raise_if_failed(L, hotcharge_compile_decline(id, luaL_optstring(L, 2, NULL)));
}

static int free_code(lua_State *L)
{
    raise_if_failed(L, hotcharge_compile_free(checked_id(L)));
    set_kept(L, false);
    return 0;
}

static int time_in_code(lua_State *L)
{
    double ms = 0;

    raise_if_failed(L, hotcharge_compile_time(checked_id(L), &ms));
    lua_pushnumber(L, ms);
    return 1;
}

/* The library refuses this if there has been an outcome. */
static int abandon(lua_State *L)
{
    hotcharge_compile_decline(checked_id(L), "the script dropped it unfinished");
    return 0;
}

static int collect(lua_State *L)
{
    abandon(L);
    hotcharge_compile_free(checked_id(L));
    return 0;
}

void hc_lua_compiles_open(lua_State *L)
{
    static const luaL_Reg methods[] = {
        {"finish", finish},     {"decline", decline}, {"free", free_code},
        {"time", time_in_code}, {NULL, NULL},
    };
    static const luaL_Reg events[] = {{"__close", abandon}, {"__gc", collect}, {NULL, NULL}};

    hc_lua_make_table(L, &by_id, "v");
    hc_lua_make_table(L, &finished, "k");
    luaL_newmetatable(L, HANDLE_TYPE);
    luaL_setfuncs(L, events, 0);
    luaL_newlib(L, methods);
    lua_setfield(L, -2, "__index");
    lua_pop(L, 1);
}

int hc_lua_compile_begin(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TFUNCTION);

    hotcharge_code code = hc_lua_object_for(L, 1);
    hotcharge_compile *id = lua_newuserdatauv(L, sizeof *id, FUNCTION);
    *id = 0;
    luaL_setmetatable(L, HANDLE_TYPE);
    lua_pushvalue(L, 1);
    lua_setiuservalue(L, -2, FUNCTION);
    raise_if_failed(L, hotcharge_compile_begin(code, id));

    lua_rawgetp(L, LUA_REGISTRYINDEX, &by_id);
    lua_pushvalue(L, -2);
    lua_rawseti(L, -2, (lua_Integer)*id);
    lua_pop(L, 1);
    return 1;
}

bool hc_lua_push_compile(lua_State *L, hotcharge_compile id)
{
    lua_rawgetp(L, LUA_REGISTRYINDEX, &by_id);
    if (lua_rawgeti(L, -1, (lua_Integer)id) == LUA_TNIL) {
        lua_pop(L, 2);
        return false;
    }
    lua_getiuservalue(L, -1, FUNCTION);
    lua_replace(L, -3);
    return true;
}
