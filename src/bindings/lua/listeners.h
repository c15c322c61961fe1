/* listeners.h - shares one of the library's callbacks among the states that have a function for it.
 */
#pragma once

#include <lua.h>
#include <stdbool.h>

/* Each state keeps its function in its registry, under this struct's address. */
struct hc_lua_listeners {
    const char *failure; /* begins the message for an error in such a function */
    int count;
};

/* Sets or clears the library's callback. Returns 0 or a negative errno value. */
typedef int (*hc_lua_subscribe_fn)(bool is_wanted, const void *arg);

/* Pops the state's new function, or nil for none. Returns 0, or the error of `subscribe`. */
int hc_lua_listen(lua_State *L, struct hc_lua_listeners *listeners, hc_lua_subscribe_fn subscribe,
                  const void *arg);

/* For a hook, after paying: runs the pending callbacks, and counts them. Raises no error. */
int hc_lua_poll(lua_State *L);

/* For a callback: calls `call` with the light userdata `event`, in the state that polls, if any. */
void hc_lua_deliver(const struct hc_lua_listeners *listeners, lua_CFunction call, void *event);
