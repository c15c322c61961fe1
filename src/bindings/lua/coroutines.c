#include "bindings/lua/coroutines.h"

#include "bindings/lua/closure.h"
#include "bindings/lua/running.h"

#include <lauxlib.h>

/* The same for every state in the process. */
static _Atomic lua_CFunction plain_wrap;
static _Atomic lua_CFunction plain_close;
static _Atomic lua_CFunction plain_call_wrapped;

enum { FAILED = -1 };

/*
 * The manual says that lua_resume() raises no error, but it makes these strings unprotected
 * (ldo.c), and a lack of memory would jump past hc_lua_resumption_leave(). Lua reuses a short
 * string that is alive.
 */
static void keep_refusals_alive(lua_State *L)
{
    static const char *const refusals[] = {"cannot resume dead coroutine",
                                           "cannot resume non-suspended coroutine",
                                           "C stack overflow"};

    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++) {
        lua_pushstring(L, refusals[i]);
        lua_rawsetp(L, LUA_REGISTRYINDEX, &refusals[i]);
    }
}

void hc_lua_coroutines_learn(lua_State *L)
{
    keep_refusals_alive(L);
    lua_getfield(L, -1, "close");
    plain_close = lua_tocfunction(L, -1);
    lua_getfield(L, -2, "wrap");
    plain_wrap = lua_tocfunction(L, -1);
    lua_insert(L, -2);
    lua_call(L, 1, 1);
    plain_call_wrapped = lua_tocfunction(L, -1);
    lua_pop(L, 1);
}

static int fail(lua_State *L, const char *message)
{
    lua_pushstring(L, message);
    return FAILED;
}

/*
 * Swaps the arguments on top of the stack for the results and counts them, or for an error and
 * returns FAILED. Lua's own functions cannot serve: an error would jump past
 * hc_lua_resumption_leave().
 */
static int run(lua_State *L, lua_State *coroutine, int arguments)
{
    struct hc_lua_resumption resumption;
    int results = 0;

    if (!lua_checkstack(coroutine, arguments))
        return fail(L, "too many arguments to resume");
    lua_xmove(L, coroutine, arguments);
    hc_lua_resumption_enter(&resumption, coroutine, L);
    int status = lua_resume(coroutine, L, arguments, &results);
    hc_lua_resumption_leave(&resumption);

    bool failed = status > LUA_YIELD;
    if (!failed && !lua_checkstack(L, results + 1)) {
        lua_pop(coroutine, results);
        return fail(L, "too many results to resume");
    }
    lua_xmove(coroutine, L, failed ? 1 : results);
    return failed ? FAILED : results;
}

int hc_lua_resume(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTHREAD);

    int results = run(L, lua_tothread(L, 1), lua_gettop(L) - 1);
    lua_pushboolean(L, results != FAILED);
    lua_replace(L, 1);
    return lua_gettop(L);
}

/* Closes the variables of a coroutine that an error ended. That may change the error. */
static int unwind(lua_State *L, lua_State *coroutine)
{
    struct hc_lua_resumption resumption;

    hc_lua_resumption_enter(&resumption, coroutine, L);
#if LUA_VERSION_RELEASE_NUM >= 50406
    int status = lua_closethread(coroutine, L);
#elif LUA_VERSION_RELEASE_NUM == 50405 /* the one release in which it takes two states */
    int status = lua_resetthread(coroutine, L);
#else
    int status = lua_resetthread(coroutine);
#endif
    hc_lua_resumption_leave(&resumption);
    lua_xmove(coroutine, L, 1);
    return status;
}

int hc_lua_call_wrapped(lua_State *L)
{
    lua_State *coroutine = lua_tothread(L, lua_upvalueindex(1));
    int results = run(L, coroutine, lua_gettop(L));

    if (results != FAILED)
        return results;

    bool lacks_memory = lua_status(coroutine) > LUA_YIELD && unwind(L, coroutine) == LUA_ERRMEM;
    if (lacks_memory || lua_type(L, -1) != LUA_TSTRING)
        return lua_error(L);
    luaL_where(L, 1);
    lua_rotate(L, -2, 1);
    lua_concat(L, 2);
    return lua_error(L);
}

/* In place, so that the function stays equal to itself wherever it is held. */
void hc_lua_adopt_wrapped(lua_State *L, int index)
{
    if (lua_tocfunction(L, index) != plain_call_wrapped)
        return;

    void **code = hc_lua_closure_code(L, index);
    if (*code == (void *)plain_call_wrapped)
        *code = (void *)hc_lua_call_wrapped;
}

int hc_lua_wrap(lua_State *L)
{
    int results = plain_wrap(L);

    hc_lua_adopt_wrapped(L, -1);
    return results;
}

int hc_lua_close(lua_State *L)
{
    lua_State *coroutine = lua_tothread(L, 1);
    struct hc_lua_resumption resumption;

    /* Only these can have variables left to close, and closing them raises no error. */
    if (!coroutine || lua_status(coroutine) == LUA_OK)
        return plain_close(L);
    hc_lua_resumption_enter(&resumption, coroutine, L);
    int results = plain_close(L);
    hc_lua_resumption_leave(&resumption);
    return results;
}
