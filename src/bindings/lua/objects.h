/*
 * objects.h - one code object for each prototype or C function that a sample has found.
 *
 * Functions are held weakly. An object is dropped once its closures are gone and it has gone cold.
 * Any of these but hc_lua_objects_close() may raise a memory error.
 */
#pragma once

#include "hotcharge.h"

#include <lua.h>
#include <stdbool.h>

void hc_lua_objects_open(lua_State *L);
void hc_lua_objects_close(lua_State *L);

/* The object that runs in a frame of `thread`, or 0. `L` is the running thread. */
hotcharge_code hc_lua_object_of(lua_State *L, lua_State *thread, lua_Debug *frame);

/* The object of the function at an absolute index. The first makes one, the second gives 0. */
hotcharge_code hc_lua_object_for(lua_State *L, int function);
hotcharge_code hc_lua_object_if_any(lua_State *L, int function);

/* Now, or when the function gets its object. The library must take `ms` as a cost. */
void hc_lua_object_set_cost(lua_State *L, int function, double ms);

/* An object that stands for the frames that a sample left out, or 0. */
hotcharge_code hc_lua_object_for_rest(lua_State *L);

/* Drops unneeded objects, if their number has doubled. */
void hc_lua_objects_sweep(lua_State *L);

/* Pushes a userdata that holds the process's hottest objects, and counts them. */
const struct hotcharge_entry *hc_lua_push_hottest(lua_State *L, int *count);

/* Pushes a table for the script, unless the object is not this state's. */
bool hc_lua_push_details(lua_State *L, const struct hotcharge_entry *entry);
