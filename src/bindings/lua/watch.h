/* watch.h - the states that are profiled, whose hooks a sample arms. */
#pragma once

#include <lua.h>

struct hc_lua_watch;

/*
 * Has the calling OS thread's samples ask a state to pay. `starter` is watched as well as `main`,
 * as it may have been resumed unseen; both must outlive the watch. Returns 0 or a negative errno.
 */
int hc_lua_watch_begin(lua_State *main, lua_State *starter, struct hc_lua_watch **out);

/* Any OS thread may call it. No signal touches the state after it returns. */
void hc_lua_watch_end(struct hc_lua_watch *watch);
