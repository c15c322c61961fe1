/* module.c - the functions of `require "hotcharge"`, and the life of a profiled state. */
#include "lua/adopt.h"
#include "lua/objects.h"
#include "lua/payment.h"
#include "lua/running.h"
#include "lua/triggers.h"

#include <errno.h>
#include <lauxlib.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* A userdata in the registry, so lua_close() finalizes it before any thread is freed. */
struct profiler {
    struct hc_lua_seat *seat; /* NULL while stopped */
    bool is_closed;
};

enum { STARTER = 1 }; /* its user value, which keeps that thread alive for the signal */
enum { DEFAULT_ROWS = 10, LONGEST_MESSAGE = 256 };

static char profiler_key;

/* Pushes it too. Finalizers that run after ours can still call the module. */
static struct profiler *open_profiler(lua_State *L)
{
    lua_rawgetp(L, LUA_REGISTRYINDEX, &profiler_key);

    struct profiler *profiler = lua_touserdata(L, -1);
    return profiler->is_closed ? NULL : profiler;
}

static int start(lua_State *L)
{
    struct profiler *profiler = open_profiler(L);
    bool starts = profiler && !profiler->seat;

    if (starts) {
        lua_pushthread(L);
        lua_setiuservalue(L, -2, STARTER);
        lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
        hc_lua_set_paying(L, true);

        int error = hc_lua_seat_take(lua_tothread(L, -1), L, &profiler->seat);
        if (error)
            return luaL_error(L, "hotcharge: cannot start: %s", strerror(-error));
    }
    lua_pushboolean(L, starts);
    return 1;
}

static int stop(lua_State *L)
{
    struct profiler *profiler = open_profiler(L);
    bool stops = profiler && profiler->seat;

    if (stops) {
        hc_lua_seat_release(profiler->seat);
        profiler->seat = NULL;
        hc_lua_set_paying(L, false);
        lua_pushnil(L);
        lua_setiuservalue(L, -2, STARTER);
    }
    lua_pushboolean(L, stops);
    return 1;
}

static double checked_setting(lua_State *L, const char *name)
{
    double value = 0;
    int error = hotcharge_get(name, &value);

    if (error == -ENOENT)
        luaL_error(L, "hotcharge: there is no setting \"%s\"", name);
    if (error)
        luaL_error(L, "hotcharge: %s is a path, which only the environment can set", name);
    return value;
}

static int get(lua_State *L)
{
    lua_Number value = checked_setting(L, luaL_checkstring(L, 1));
    lua_Integer whole = 0;

    if (lua_numbertointeger(value, &whole) && (lua_Number)whole == value)
        lua_pushinteger(L, whole);
    else
        lua_pushnumber(L, value);
    return 1;
}

/* Where this OS thread keeps the library's message, while it is in set(). */
static _Thread_local char *kept_message;

static void keep_message(const char *message, void *unused)
{
    (void)unused;
    if (kept_message)
        snprintf(kept_message, LONGEST_MESSAGE, "%s", message);
    else
        hc_lua_say("", message);
}

/* Only the library knows a setting's range, and it says so in a message. */
static int set_and_listen(const char *name, double value, char message[LONGEST_MESSAGE])
{
    static pthread_mutex_t logger_lock = PTHREAD_MUTEX_INITIALIZER;

    pthread_mutex_lock(&logger_lock);
    kept_message = message;
    hotcharge_set_logger(keep_message, NULL);
    int error = hotcharge_set(name, value);
    hotcharge_set_logger(NULL, NULL);
    kept_message = NULL;
    pthread_mutex_unlock(&logger_lock);
    return error;
}

static int set(lua_State *L)
{
    const char *name = luaL_checkstring(L, 1);
    char message[LONGEST_MESSAGE] = "";

    checked_setting(L, name);

    int error = set_and_listen(name, luaL_checknumber(L, 2), message);
    if (error == -EBUSY)
        return luaL_error(L, "hotcharge: %s cannot change while sampling", name);
    if (error)
        return luaL_error(L, "hotcharge: %s", *message ? message : strerror(-error));
    if (*message)
        hc_lua_say("", message);
    return 0;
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
    if (!open_profiler(L))
        return 0;
    lua_pop(L, 1);
    if (hc_lua_listen(L) != 0)
        return luaL_error(L, "hotcharge: the host has a trigger callback of its own");
    return 0;
}

static int close_profiler(lua_State *L)
{
    struct profiler *profiler = lua_touserdata(L, 1);

    stop(L);
    profiler->is_closed = true;
    hc_lua_abandon_resumptions(L);
    lua_pushnil(L);
    hc_lua_listen(L);
    hc_lua_objects_close(L);
    return 0;
}

static void make_profiler(lua_State *L)
{
    hc_lua_adopt(L);
    hc_lua_objects_open(L);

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
        {"get", get},
        {"set", set},
        {"top", top},
        {"reset", reset},
        {"on_trigger", on_trigger},
        {NULL, NULL},
    };

    luaL_checkversion(L);
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &profiler_key) == LUA_TNIL)
        make_profiler(L);
    hotcharge_set("frames", HOTCHARGE_FRAMES_GUEST);
    start(L);
    luaL_newlib(L, functions);
    return 1;
}
