/* host.c - a program that embeds Lua: several states on each of several threads. */
#include <lauxlib.h>
#include <lualib.h>
#include <pthread.h>
#include <stdlib.h>

enum { THREADS = 2, STATES = 2 };

static void run(lua_State *L, const char *code)
{
    if (luaL_dostring(L, code) != LUA_OK) {
        fprintf(stderr, "%s\n", lua_tostring(L, -1));
        exit(1);
    }
}

static void work(lua_State *L)
{
    run(L, "hotcharge.on_trigger(function(f) fired[f] = true; return true end)\n"
           "for _ = 1, 2000 do if not fired[hot] then coroutine.wrap(hot)() end end\n"
           "assert(fired[hot], 'it never fired')\n"
           "assert(hotcharge.top(1)[1].func == hot, 'it is not the hottest')");
}

/* Leaves one state open, for another thread to close. */
static void *use_states(void *unused)
{
    lua_State *states[STATES];

    (void)unused;
    for (int i = 0; i < STATES; i++) {
        states[i] = luaL_newstate();
        luaL_openlibs(states[i]);
        run(states[i], "hotcharge = require 'hotcharge'; fired = {}\n"
                       "function hot() for _ = 1, 1e6 do end end");
    }
    work(states[0]);
    lua_close(states[0]);
    work(states[1]);
    return states[1];
}

int main(void)
{
    pthread_t threads[THREADS];

    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, use_states, NULL) != 0)
            return 1;
    for (int i = 0; i < THREADS; i++) {
        void *state = NULL;

        pthread_join(threads[i], &state);
        lua_close(state);
    }
    lua_close(use_states(NULL));
    return 0;
}
