/*
 * running.h - which Lua threads a sample may have interrupted. Lua itself keeps no such record.
 *
 * Signals: a sample's handler reads all of this, and arms the hook of each such thread.
 */
#pragma once

#include <lua.h>
#include <stdbool.h>
#include <stdint.h>

/* One coroutine running on behalf of another. It lives on the resumer's C stack. */
struct hc_lua_resumption {
    lua_State *coroutine;
    lua_State *resumer;
    struct hc_lua_resumption *outer;
};

struct hc_lua_os_thread {
    struct hc_lua_resumption *_Atomic innermost;
    _Atomic bool is_requested;
    int64_t rests_until; /* on its CPU clock */
};

struct hc_lua_os_thread *hc_lua_this_os_thread(void);

void hc_lua_resumption_enter(struct hc_lua_resumption *resumption, lua_State *coroutine,
                             lua_State *resumer);
void hc_lua_resumption_leave(const struct hc_lua_resumption *resumption);
const struct hc_lua_resumption *hc_lua_innermost_resumption(void);

/* For a state that is closed from inside a coroutine, whose resumptions are never left. */
void hc_lua_abandon_resumptions(lua_State *L);

/* Whether a sample has come on this OS thread since the last call. */
bool hc_lua_take_request(void);
