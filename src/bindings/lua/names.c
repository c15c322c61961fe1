#include "bindings/lua/names.h"

#include "bindings/lua/coroutines.h"

#include <lauxlib.h>
#include <limits.h>
#include <stdbool.h>
#include <string.h>

/* So that a module that is a huge table of data does not slow the naming of every function. */
enum { MOST_FIELDS_SEARCHED = 10000 };

static void push_cut(lua_State *L, const char *text)
{
    lua_pushlstring(L, text, strnlen(text, PATH_MAX));
}

/* The key under which the table on top of the stack holds the function, or NULL. */
static const char *find_field(lua_State *L, int function)
{
    int table = lua_gettop(L);
    const char *key = NULL;

    if (!lua_istable(L, table))
        return NULL;
    lua_pushnil(L);
    for (int i = 0; !key && i < MOST_FIELDS_SEARCHED && lua_next(L, table); i++) {
        if (lua_type(L, -2) == LUA_TSTRING && lua_rawequal(L, -1, function))
            key = lua_tostring(L, -2);
        lua_pop(L, 1);
    }
    lua_settop(L, table);
    return key;
}

/* These two leave what they have looked at on the stack, which keeps the name alive. */
static const char *find_global(lua_State *L, int function)
{
    lua_pushglobaltable(L);
    return find_field(L, function);
}

static const char *find_in_modules(lua_State *L, int function)
{
    if (lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE) != LUA_TTABLE)
        return NULL;
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        if (lua_type(L, -2) != LUA_TSTRING)
            continue;

        const char *module = lua_tostring(L, -2);
        if (lua_rawequal(L, -1, function))
            return module;

        const char *field = find_field(L, function);
        if (field)
            return lua_pushfstring(L, "%s.%s", module, field);
    }
    return NULL;
}

static const char *name_from_frame(lua_State *L, const lua_Debug *frame)
{
    if (strcmp(frame->what, "main") == 0)
        return "main chunk";
    if (frame->name && strcmp(frame->name, "?") != 0)
        return frame->name;
    if (strcmp(frame->what, "C") == 0)
        return "[C function]";
    return lua_pushfstring(L, "%s:%d", frame->short_src, frame->linedefined);
}

void hc_lua_push_name(lua_State *L, int function, const lua_Debug *frame)
{
    int result = lua_gettop(L) + 1;
    bool is_wrapped = lua_tocfunction(L, function) == hc_lua_call_wrapped;

    /* All wrapped coroutines are one C function, so none of their own names would do. */
    const char *name = is_wrapped ? "[wrapped coroutine]" : find_global(L, function);
    if (!name)
        name = find_in_modules(L, function);
    push_cut(L, name ? name : name_from_frame(L, frame));
    lua_insert(L, result);
    lua_settop(L, result);
}

void hc_lua_push_file(lua_State *L, const lua_Debug *frame)
{
    bool is_named = frame->source[0] == '@' || frame->source[0] == '=';

    push_cut(L, is_named ? frame->source + 1 : frame->short_src);
}
