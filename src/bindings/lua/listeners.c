#include "bindings/lua/listeners.h"

#include "bindings/lua/messages.h"
#include "hotcharge.h"

#include <pthread.h>

static pthread_mutex_t counts_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic int all_listeners;

static _Thread_local lua_State *polling;

int hc_lua_listen(lua_State *L, struct hc_lua_listeners *listeners, hc_lua_subscribe_fn subscribe,
                  const void *arg)
{
    bool listens = !lua_isnil(L, -1);
    bool listened = lua_rawgetp(L, LUA_REGISTRYINDEX, listeners) != LUA_TNIL;
    int error = 0;

    lua_pop(L, 1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, listeners);
    pthread_mutex_lock(&counts_lock);
    if (listens || (listened && listeners->count == 1))
        error = subscribe(listens, arg);

    int change = (listens && !error) - listened;
    listeners->count += change;
    all_listeners += change;
    pthread_mutex_unlock(&counts_lock);
    if (error) {
        lua_pushnil(L);
        lua_rawsetp(L, LUA_REGISTRYINDEX, listeners);
    }
    return error;
}

int hc_lua_poll(lua_State *L)
{
    if (all_listeners == 0) /* any callback is the host's, and so is the polling */
        return 0;
    polling = L;
    int delivered = hotcharge_poll();
    polling = NULL;
    return delivered;
}

void hc_lua_deliver(const struct hc_lua_listeners *listeners, lua_CFunction call, void *event)
{
    lua_State *L = polling;

    if (!L)
        return;
    lua_pushcfunction(L, call);
    lua_pushlightuserdata(L, event);
    if (lua_pcall(L, 1, 0, 0) != LUA_OK) {
        hc_lua_say(listeners->failure,
                   lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : "its error is not text");
        lua_pop(L, 1);
    }
}
