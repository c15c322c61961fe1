#include "bindings/lua/adopt.h"

#include "bindings/lua/coroutines.h"
#include "bindings/lua/hooks.h"

#include <lauxlib.h>
#include <lualib.h>
#include <stdbool.h>

/* The walk's tables, by their places on its stack. */
enum { STAND_INS = 1, SEEN, WAITING, OBJECT };

/* Queues the value on top of the stack. If it has a stand-in, swaps it and returns true. */
static bool meet(lua_State *L)
{
    if (lua_type(L, -1) < LUA_TTABLE)
        return false;
    lua_pushvalue(L, -1);
    if (lua_rawget(L, STAND_INS) != LUA_TNIL) {
        lua_remove(L, -2);
        return true;
    }
    lua_copy(L, -2, -1);
    if (lua_rawget(L, SEEN) == LUA_TNIL) {
        lua_pushvalue(L, -2);
        lua_pushboolean(L, true);
        lua_rawset(L, SEEN);
        lua_pushvalue(L, -2);
        lua_rawseti(L, WAITING, (lua_Integer)lua_rawlen(L, WAITING) + 1);
    }
    lua_pop(L, 1);
    return false;
}

/* As meet(), but pops a value that has no stand-in. */
static bool needs_storing(lua_State *L)
{
    bool is_swapped = meet(L);

    if (!is_swapped)
        lua_pop(L, 1);
    return is_swapped;
}

static void meet_and_pop(lua_State *L)
{
    meet(L);
    lua_pop(L, 1);
}

static void visit_table(lua_State *L)
{
    lua_pushnil(L);
    while (lua_next(L, OBJECT)) {
        if (needs_storing(L)) {
            lua_pushvalue(L, -2);
            lua_insert(L, -2);
            lua_rawset(L, OBJECT);
        }
        lua_pushvalue(L, -1);
        meet_and_pop(L);
    }
}

static void visit_function(lua_State *L)
{
    hc_lua_adopt_wrapped(L, OBJECT);
    for (int i = 1; lua_getupvalue(L, OBJECT, i); i++)
        if (needs_storing(L))
            lua_setupvalue(L, OBJECT, i);
}

static void visit_userdata(lua_State *L)
{
    for (int i = 1; lua_getiuservalue(L, OBJECT, i) != LUA_TNONE; i++)
        if (needs_storing(L))
            lua_setiuservalue(L, OBJECT, i);
}

/* Locals count up from 1, and variable arguments down from -1. */
static void visit_locals(lua_State *L, lua_State *thread, const lua_Debug *frame, int step)
{
    for (int i = step; lua_getlocal(thread, frame, i); i += step) {
        lua_xmove(thread, L, 1);
        if (needs_storing(L)) {
            lua_xmove(L, thread, 1);
            lua_setlocal(thread, frame, i);
        }
    }
}

static void visit_thread(lua_State *L)
{
    enum { MOST_LEVELS = 10000 }; /* finding a level takes time in proportion to it */
    lua_State *thread = lua_tothread(L, OBJECT);
    lua_Debug frame;

    hc_lua_hook_share(thread);
    if (!lua_checkstack(thread, 1))
        return;
    if (!lua_getstack(thread, 0, &frame) && lua_gettop(thread) > 0) { /* it has yet to start */
        lua_pushvalue(thread, 1);
        lua_xmove(thread, L, 1);
        meet_and_pop(L);
    }
    /* Level 0 of our own thread is the walk. */
    for (int level = thread == L; level < MOST_LEVELS && lua_getstack(thread, level, &frame);
         level++) {
        lua_getinfo(thread, "f", &frame);
        lua_xmove(thread, L, 1);
        meet_and_pop(L);
        visit_locals(L, thread, &frame, 1);
        visit_locals(L, thread, &frame, -1);
    }
}

static void visit(lua_State *L)
{
    if (lua_getmetatable(L, OBJECT))
        meet_and_pop(L);
    if (lua_istable(L, OBJECT))
        visit_table(L);
    else if (lua_isfunction(L, OBJECT))
        visit_function(L);
    else if (lua_isthread(L, OBJECT))
        visit_thread(L);
    else
        visit_userdata(L);
}

/* For a function of the library on top of the stack. */
static void add_stand_in(lua_State *L, const char *name, lua_CFunction stand_in)
{
    lua_getfield(L, -1, name);
    lua_pushcfunction(L, stand_in);
    lua_rawset(L, STAND_INS);
}

static int walk(lua_State *L)
{
    for (int table = STAND_INS; table <= WAITING; table++)
        lua_newtable(L);

    /* Fresh copies, as the script may have changed or removed its own. */
    luaopen_coroutine(L);
    hc_lua_coroutines_learn(L);
    add_stand_in(L, "resume", hc_lua_resume);
    add_stand_in(L, "wrap", hc_lua_wrap);
    add_stand_in(L, "close", hc_lua_close);
    luaopen_debug(L);
    hc_lua_hooks_learn(L);
    add_stand_in(L, "sethook", hc_lua_sethook);
    add_stand_in(L, "gethook", hc_lua_gethook);

    lua_pushvalue(L, LUA_REGISTRYINDEX);
    meet(L);
    lua_pushthread(L);
    meet(L);
    for (lua_Integer last; (last = (lua_Integer)lua_rawlen(L, WAITING)) > 0;) {
        lua_settop(L, WAITING);
        lua_rawgeti(L, WAITING, last);
        lua_pushnil(L);
        lua_rawseti(L, WAITING, last);
        visit(L);
    }
    return 0;
}

void hc_lua_adopt(lua_State *L)
{
    lua_pushcfunction(L, walk);
    lua_call(L, 0, 0);
}
