/* module.c - the functions of `require "hotcharge"`, and the life of a profiled state. */
#include "bindings/lua/adopt.h"
#include "bindings/lua/cold.h"
#include "bindings/lua/compiles.h"
#include "bindings/lua/objects.h"
#include "bindings/lua/payback.h"
#include "bindings/lua/payment.h"
#include "bindings/lua/running.h"
#include "bindings/lua/settings.h"
#include "bindings/lua/triggers.h"
#include "bindings/lua/watch.h"

#include <lauxlib.h>
#include <math.h>
#include <string.h>

/* A userdata in the registry, so lua_close() finalizes it before any thread is freed. */
struct profiler {
    struct hc_lua_watch *watch; /* NULL while stopped */
    bool is_closed;
};

enum { STARTER = 1 }; /* its user value, which keeps that thread alive for the signal */
enum { DEFAULT_ROWS = 10 };

static char profiler_key;

/* Returns NULL once it is closed: finalizers that run after ours can still call the module. */
static struct profiler *push_profiler(lua_State *L)
{
    lua_rawgetp(L, LUA_REGISTRYINDEX, &profiler_key);

    struct profiler *profiler = lua_touserdata(L, -1);
    return profiler->is_closed ? NULL : profiler;
}

static int start(lua_State *L)
{
    struct profiler *profiler = push_profiler(L);
    bool starts = profiler && !profiler->watch;

    if (starts) {
        lua_pushthread(L);
        lua_setiuservalue(L, -2, STARTER);
        lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
        hc_lua_set_paying(L, true);

        int error = hc_lua_watch_begin(lua_tothread(L, -1), L, &profiler->watch);
        if (error)
            return luaL_error(L, "hotcharge: cannot start: %s", strerror(-error));
    }
    lua_pushboolean(L, starts);
    return 1;
}

static int stop(lua_State *L)
{
    struct profiler *profiler = push_profiler(L);
    bool stops = profiler && profiler->watch;

    if (stops) {
        hc_lua_watch_end(profiler->watch);
        profiler->watch = NULL;
        hc_lua_set_paying(L, false);
        lua_pushnil(L);
        lua_setiuservalue(L, -2, STARTER);
    }
    lua_pushboolean(L, stops);
    return 1;
}

static int top(lua_State *L)
{
    lua_Integer wanted = luaL_optinteger(L, 1, DEFAULT_ROWS);
    lua_Integer rows = 0;
    int count = 0;

    luaL_argcheck(L, wanted >= 0, 1, "must be 0 or more");

    const struct hotcharge_entry *hottest = hc_lua_push_hottest(L, &count);
    lua_newtable(L);
    for (int i = 0; i < count && rows < wanted; i++)
        if (hc_lua_push_details(L, &hottest[i]))
            lua_rawseti(L, -2, ++rows);
    return 1;
}

static int reset(lua_State *L)
{
    (void)L;
    hotcharge_reset();
    return 0;
}

static int on_trigger(lua_State *L)
{
    luaL_argexpected(L, lua_isnoneornil(L, 1) || lua_isfunction(L, 1), 1, "function or nil");
    lua_settop(L, 1);
    if (!push_profiler(L))
        return 0;
    lua_pop(L, 1);
    if (hc_lua_listen_for_triggers(L) != 0)
        return luaL_error(L, "hotcharge: the program has a trigger callback of its own");
    return 0;
}

static int on_cold(lua_State *L)
{
    double seconds = 0;

    luaL_argexpected(L, lua_isnoneornil(L, 1) || lua_isfunction(L, 1), 1, "function or nil");
    if (lua_isfunction(L, 1)) {
        seconds = luaL_checknumber(L, 2);
        luaL_argcheck(L, isfinite(seconds) && seconds > 0, 2,
                      "must be a number of seconds above 0");
    }
    lua_settop(L, 1);
    if (!push_profiler(L))
        return 0;
    lua_pop(L, 1);
    if (hc_lua_listen_for_cold(L, seconds) != 0)
        return luaL_error(L, "hotcharge: the program has a callback of its own for cold code");
    return 0;
}

static int close_profiler(lua_State *L)
{
    struct profiler *profiler = lua_touserdata(L, 1);

    stop(L);
    profiler->is_closed = true;
    hc_lua_abandon_resumptions(L);
    lua_pushnil(L);
    hc_lua_listen_for_triggers(L);
    lua_pushnil(L);
    hc_lua_listen_for_cold(L, 0);
    hc_lua_objects_close(L);
    return 0;
}

static void make_profiler(lua_State *L)
{
    hc_lua_adopt(L);
    hc_lua_objects_open(L);
    hc_lua_compiles_open(L);

    struct profiler *profiler = lua_newuserdatauv(L, sizeof *profiler, STARTER);
    *profiler = (struct profiler){0};
    lua_newtable(L);
    lua_pushcfunction(L, close_profiler);
    lua_setfield(L, -2, "__gc");
    lua_setmetatable(L, -2);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &profiler_key);
}

HOTCHARGE_API int luaopen_hotcharge(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"start", start},
        {"stop", stop},
        {"get", hc_lua_get_setting},
        {"set", hc_lua_set_setting},
        {"top", top},
        {"reset", reset},
        {"on_trigger", on_trigger},
        {"on_cold", on_cold},
        {"set_cost", hc_lua_set_cost},
        {"stats", hc_lua_stats},
        {"warm_start", hc_lua_warm_start},
        {"compile_begin", hc_lua_compile_begin},
        {NULL, NULL},
    };

    luaL_checkversion(L);
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &profiler_key) == LUA_TNIL)
        make_profiler(L);
    hotcharge_set("frames", HOTCHARGE_FRAMES_GUEST);
    start(L);
    luaL_newlib(L, functions);
    lua_pushliteral(L, HOTCHARGE_VERSION);
    lua_setfield(L, -2, "version");
    return 1;
}
