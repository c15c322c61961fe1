#include "bindings/lua/settings.h"

#include "bindings/lua/messages.h"
#include "hotcharge.h"

#include <errno.h>
#include <lauxlib.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_MESSAGE = 256 };

static double checked_setting(lua_State *L, const char *name)
{
    double value = 0;
    int error = hotcharge_get(name, &value);

    if (error == -ENOENT)
        luaL_error(L, "hotcharge: there is no setting \"%s\"", name);
    if (error)
        luaL_error(L, "hotcharge: %s is a path, which only the environment can set", name);
    return value;
}

int hc_lua_get_setting(lua_State *L)
{
    lua_Number value = checked_setting(L, luaL_checkstring(L, 1));
    lua_Integer whole = 0;

    if (lua_numbertointeger(value, &whole) && (lua_Number)whole == value)
        lua_pushinteger(L, whole);
    else
        lua_pushnumber(L, value);
    return 1;
}

/* Where this OS thread keeps the library's message, while it changes a setting. */
static _Thread_local char *kept_message;

static void keep_message(const char *message, void *unused)
{
    (void)unused;
    if (kept_message)
        snprintf(kept_message, LONGEST_MESSAGE, "%s", message);
    else
        hc_lua_say("", message);
}

/* Only the library knows a setting's range, and it says so in a message. */
static int set_keeping_message(const char *name, double value, char message[LONGEST_MESSAGE])
{
    static pthread_mutex_t logger_lock = PTHREAD_MUTEX_INITIALIZER;

    pthread_mutex_lock(&logger_lock);
    kept_message = message;
    hotcharge_set_logger(keep_message, NULL);
    int error = hotcharge_set(name, value);
    hotcharge_set_logger(NULL, NULL);
    kept_message = NULL;
    pthread_mutex_unlock(&logger_lock);
    return error;
}

int hc_lua_set_setting(lua_State *L)
{
    const char *name = luaL_checkstring(L, 1);
    char message[LONGEST_MESSAGE] = "";

    checked_setting(L, name);

    int error = set_keeping_message(name, luaL_checknumber(L, 2), message);
    if (error == -EBUSY)
        return luaL_error(L, "hotcharge: %s cannot change while sampling", name);
    if (error)
        return luaL_error(L, "hotcharge: %s", *message ? message : strerror(-error));
    if (*message)
        hc_lua_say("", message);
    return 0;
}
