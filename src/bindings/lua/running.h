/*
 * running.h - which Lua threads a sample may have interrupted. Lua itself keeps no such record.
 *
 * Signals: a sample's handler reads all of this, and arms the hook of each such thread.
 */
#pragma once

#include <lua.h>
#include <stdbool.h>

/* One coroutine running on behalf of another. It lives on the resumer's C stack. */
struct hc_lua_resumption {
    lua_State *coroutine;
    lua_State *resumer;
    struct hc_lua_resumption *outer;
};

void hc_lua_resumption_enter(struct hc_lua_resumption *resumption, lua_State *coroutine,
                             lua_State *resumer);
void hc_lua_resumption_leave(const struct hc_lua_resumption *resumption);
const struct hc_lua_resumption *hc_lua_innermost_resumption(void);

/* For a state that is closed from inside a coroutine, whose resumptions are never left. */
void hc_lua_abandon_resumptions(lua_State *L);

/* A state's place among those that are profiled. */
struct hc_lua_seat;

/*
 * Has the calling OS thread's samples ask a state to pay. `starter` is watched as well as `main`,
 * as it may have been resumed unseen; both must outlive the seat. Returns 0 or a negative errno.
 */
int hc_lua_seat_take(lua_State *main, lua_State *starter, struct hc_lua_seat **out);

/* Any OS thread may call it. No signal touches the state after it returns. */
void hc_lua_seat_release(struct hc_lua_seat *seat);

/* Whether a sample has come on this OS thread since the last call. */
bool hc_lua_take_request(void);
