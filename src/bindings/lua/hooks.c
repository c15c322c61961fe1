#include "bindings/lua/hooks.h"

#include "bindings/lua/payment.h"
#include "bindings/lua/running.h"

#include <lauxlib.h>
#include <signal.h>

/* The same for every state in the process. */
static _Atomic lua_CFunction plain_sethook;
static _Atomic lua_CFunction plain_gethook;
static _Atomic lua_Hook script_hook;

static void pay_if_requested(lua_State *L, const lua_Debug *event)
{
    /*
     * A function that is only now being called has used none of the time. After a tail call it pays
     * all the same: its caller's frame is gone, and is often that of the same function.
     */
    if (hc_lua_take_request())
        hc_lua_pay(L, event->event == LUA_HOOKCALL ? 1 : 0);
}

static void pay_once(lua_State *L, lua_Debug *event)
{
    sigset_t all;
    sigset_t before;

    /* A hook set by a SIGINT handler between the test and the removal would be lost. */
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    if (lua_gethook(L) == pay_once)
        lua_sethook(L, NULL, 0, 0);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pay_if_requested(L, event);
}

static void pay_and_call_script(lua_State *L, lua_Debug *event)
{
    pay_if_requested(L, event);
    script_hook(L, event);
}

/* The call and return events catch time in a C function while it is still on the stack. */
void hc_lua_hook_arm(lua_State *thread)
{
    lua_Hook present = lua_gethook(thread);

    if (!present || present == pay_once)
        lua_sethook(thread, pay_once, LUA_MASKCALL | LUA_MASKRET | LUA_MASKCOUNT, 1);
}

void hc_lua_hooks_learn(lua_State *L)
{
    lua_getfield(L, -1, "gethook");
    plain_gethook = lua_tocfunction(L, -1);
    lua_getfield(L, -2, "sethook");
    plain_sethook = lua_tocfunction(L, -1);

    /* The hook that calls a script's function is private: see what a spare thread is given. */
    lua_State *spare = lua_newthread(L);
    lua_replace(L, -3);
    lua_pushvalue(L, -2);
    lua_pushvalue(L, -2);
    lua_pushliteral(L, "c");
    lua_call(L, 3, 0);
    script_hook = lua_gethook(spare);
    lua_pop(L, 1);
}

void hc_lua_hook_share(lua_State *thread)
{
    if (lua_gethook(thread) == script_hook)
        lua_sethook(thread, pay_and_call_script, lua_gethookmask(thread), lua_gethookcount(thread));
}

static lua_State *thread_argument(lua_State *L)
{
    return lua_isthread(L, 1) ? lua_tothread(L, 1) : L;
}

int hc_lua_sethook(lua_State *L)
{
    lua_State *thread = thread_argument(L);
    int results = plain_sethook(L);

    hc_lua_hook_share(thread);
    return results;
}

int hc_lua_gethook(lua_State *L)
{
    lua_State *thread = thread_argument(L);
    lua_Hook present = lua_gethook(thread);

    if (!present || present == pay_once) {
        luaL_pushfail(L);
        return 1;
    }

    int results = plain_gethook(L);
    if (present == pay_and_call_script) {
        /* Lua has called it an external hook. The script's function is where ldblib.c left it. */
        lua_getfield(L, LUA_REGISTRYINDEX, "_HOOKKEY");
        if (thread == L)
            lua_pushthread(L);
        else
            lua_pushvalue(L, 1);
        lua_rawget(L, -2);
        lua_replace(L, -2 - results);
        lua_pop(L, 1);
    }
    return results;
}
