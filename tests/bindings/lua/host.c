/* host.c - a program that embeds Lua, in the way that its argument names. */
#include <lauxlib.h>
#include <lualib.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS = 2, STATES = 2 };

static void run(lua_State *L, const char *code)
{
    if (luaL_dostring(L, code) != LUA_OK) {
        fprintf(stderr, "%s\n", lua_tostring(L, -1));
        exit(1);
    }
}

static lua_State *profiled(lua_State *L)
{
    luaL_openlibs(L);
    run(L, "hotcharge = require 'hotcharge'; fired = {}\n"
           "function hot() for _ = 1, 1e6 do end end");
    return L;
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
    for (int i = 0; i < STATES; i++)
        states[i] = profiled(luaL_newstate());
    work(states[0]);
    lua_close(states[0]);
    work(states[1]);
    return states[1];
}

static void use_threads(void)
{
    pthread_t threads[THREADS];

    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, use_states, NULL) != 0)
            exit(1);
    for (int i = 0; i < THREADS; i++) {
        void *state = NULL;

        pthread_join(threads[i], &state);
        lua_close(state);
    }
    lua_close(use_states(NULL));
}

static long hook_calls;

static void count_call(lua_State *L, lua_Debug *event)
{
    (void)L;
    (void)event;
    hook_calls++;
}

static long hook_calls_in_fixed_work(lua_State *L)
{
    hook_calls = 0;
    lua_sethook(L, count_call, LUA_MASKCOUNT, 1000);
    run(L, "for _ = 1, 10 do hot() coroutine.wrap(hot)() end");
    lua_sethook(L, NULL, 0, 0);
    return hook_calls;
}

/* Prints how often the hook is called with and without sampling. */
static void use_own_hook(void)
{
    lua_State *L = profiled(luaL_newstate());

    printf("%ld\n", hook_calls_in_fixed_work(L));
    run(L, "hotcharge.reset()");
    work(L);
    run(L, "hotcharge.stop()");
    printf("%ld\n", hook_calls_in_fixed_work(L));
    lua_close(L);
}

static bool is_starved;

static void *allocate(void *unused, void *block, size_t old_size, size_t size)
{
    (void)unused;
    if (size == 0) {
        free(block);
        return NULL;
    }
    return is_starved && (!block || size > old_size) ? NULL : realloc(block, size);
}

static int starve(lua_State *L)
{
    is_starved = lua_toboolean(L, 1);
    return 0;
}

static void run_out_of_memory(void)
{
    lua_State *L = profiled(lua_newstate(allocate, NULL));

    lua_register(L, "starve", starve);
    run(L, "collectgarbage('stop')\n"
           "local dead = coroutine.create(hot)\n"
           "pcall(coroutine.resume, dead)\n"
           "starve(true)\n"
           "local returned = pcall(coroutine.resume, dead)\n"
           "for _ = 1, 10 do hot() end\n"
           "starve(false)\n"
           "assert(returned, 'an error jumped out of the resumption')");
    work(L);
    lua_close(L);
}

int main(int argc, char **argv)
{
    const char *way = argc == 2 ? argv[1] : "";

    if (strcmp(way, "threads") == 0)
        use_threads();
    else if (strcmp(way, "hook") == 0)
        use_own_hook();
    else if (strcmp(way, "memory") == 0)
        run_out_of_memory();
    else
        return 2;
    return 0;
}
