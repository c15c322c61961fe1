#include "bindings/lua/triggers.h"

#include "bindings/lua/messages.h"
#include "bindings/lua/objects.h"

#include <lauxlib.h>
#include <pthread.h>
#include <string.h>

static char function_key;

/* The library has one callback, which all the states that listen share. */
static pthread_mutex_t listeners_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic int listeners;

static _Thread_local lua_State *polling;

struct delivery {
    const struct hotcharge_trigger *trigger;
    enum hotcharge_verdict verdict;
};

static enum hotcharge_verdict verdict_on_top(lua_State *L)
{
    if (lua_isnil(L, -1) || lua_isboolean(L, -1))
        return lua_toboolean(L, -1) ? HOTCHARGE_REARM : HOTCHARGE_DONE;

    const char *word = luaL_tolstring(L, -1, NULL);
    if (strcmp(word, "rearm") == 0)
        return HOTCHARGE_REARM;
    if (strcmp(word, "done") != 0)
        luaL_error(L, "it must return \"rearm\", \"done\", a boolean or nothing, not %s", word);
    return HOTCHARGE_DONE;
}

static int call_script(lua_State *L)
{
    struct delivery *delivery = lua_touserdata(L, 1);
    const struct hotcharge_trigger *trigger = delivery->trigger;
    struct hotcharge_entry entry = {trigger->code, trigger->charge, trigger->share};

    if (!hc_lua_push_details(L, &entry))
        return 0;
    delivery->verdict = HOTCHARGE_DONE;
    lua_pushstring(L, trigger->cause == HOTCHARGE_BY_BUDGET ? "budget" : "watermark");
    lua_setfield(L, -2, "cause");
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &function_key) != LUA_TFUNCTION ||
        lua_getfield(L, -2, "func") == LUA_TNIL)
        return 0;
    lua_pushvalue(L, -3);
    lua_call(L, 2, 1);
    delivery->verdict = verdict_on_top(L);
    return 0;
}

/* A trigger that another OS thread's state was about to poll for is re-armed, to come again. */
static enum hotcharge_verdict on_trigger(const struct hotcharge_trigger *trigger, void *unused)
{
    struct delivery delivery = {trigger, HOTCHARGE_REARM};
    lua_State *L = polling;

    (void)unused;
    if (!L)
        return delivery.verdict;
    lua_pushcfunction(L, call_script);
    lua_pushlightuserdata(L, &delivery);
    if (lua_pcall(L, 1, 0, 0) != LUA_OK) {
        hc_lua_say("the trigger's function failed: ",
                   lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : "its error is not text");
        lua_pop(L, 1);
    }
    return delivery.verdict;
}

int hc_lua_deliver_triggers(lua_State *L)
{
    if (listeners == 0) /* any callback is the host's, and so is the polling */
        return 0;
    polling = L;
    int delivered = hotcharge_poll();
    polling = NULL;
    return delivered;
}

int hc_lua_listen(lua_State *L)
{
    bool listens = !lua_isnil(L, -1);
    bool listened = lua_rawgetp(L, LUA_REGISTRYINDEX, &function_key) != LUA_TNIL;
    int error = 0;

    lua_pop(L, 1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &function_key);
    pthread_mutex_lock(&listeners_lock);
    if (listens)
        error = hotcharge_on_trigger(on_trigger, NULL, HOTCHARGE_ON_POLL);
    else if (listened && listeners == 1)
        error = hotcharge_on_trigger(NULL, NULL, HOTCHARGE_ON_POLL);
    listeners += (listens && !error) - listened;
    pthread_mutex_unlock(&listeners_lock);
    if (error) {
        lua_pushnil(L);
        lua_rawsetp(L, LUA_REGISTRYINDEX, &function_key);
    }
    return error;
}
