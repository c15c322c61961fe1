#include "bindings/lua/running.h"

#include <stdatomic.h>

/* The signal is handed its address: a dlopen()ed module's thread storage is not signal-safe. */
static _Thread_local struct hc_lua_os_thread this_thread;

struct hc_lua_os_thread *hc_lua_this_os_thread(void)
{
    return &this_thread;
}

void hc_lua_resumption_enter(struct hc_lua_resumption *resumption, lua_State *coroutine,
                             lua_State *resumer)
{
    *resumption = (struct hc_lua_resumption){coroutine, resumer, this_thread.innermost};
    atomic_store_explicit(&this_thread.innermost, resumption, memory_order_release);
}

void hc_lua_resumption_leave(const struct hc_lua_resumption *resumption)
{
    atomic_store_explicit(&this_thread.innermost, resumption->outer, memory_order_release);
}

const struct hc_lua_resumption *hc_lua_innermost_resumption(void)
{
    return this_thread.innermost;
}

void hc_lua_abandon_resumptions(lua_State *L)
{
    const void *registry = lua_topointer(L, LUA_REGISTRYINDEX);

    for (struct hc_lua_resumption *each = this_thread.innermost; each; each = each->outer)
        if (lua_topointer(each->coroutine, LUA_REGISTRYINDEX) == registry)
            hc_lua_resumption_leave(each);
}

bool hc_lua_take_request(void)
{
    return this_thread.is_requested && atomic_exchange(&this_thread.is_requested, false);
}
