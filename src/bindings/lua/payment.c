#include "bindings/lua/payment.h"

#include "bindings/lua/listeners.h"
#include "bindings/lua/objects.h"
#include "bindings/lua/running.h"

/* lua_getstack() takes time in proportion to the level, so a whole stack would take its square. */
enum { MOST_FRAMES = 128 };

struct sample {
    struct hotcharge_frame frames[MOST_FRAMES + 1];
    int depth;
};

static char paying_key;

/* A finalizer or a trigger's function can run a coroutine, in which Lua still calls hooks. */
static _Thread_local bool is_busy;

void hc_lua_set_paying(lua_State *L, bool pays)
{
    lua_pushboolean(L, pays);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &paying_key);
}

static bool is_paying(lua_State *L)
{
    lua_rawgetp(L, LUA_REGISTRYINDEX, &paying_key);

    bool pays = lua_toboolean(L, -1);
    lua_pop(L, 1);
    return pays;
}

static void add_frames(lua_State *L, lua_State *thread, int level, struct sample *sample)
{
    lua_Debug frame;

    while (sample->depth <= MOST_FRAMES && lua_getstack(thread, level++, &frame)) {
        struct hotcharge_frame *out = &sample->frames[sample->depth];

        if (sample->depth++ == MOST_FRAMES) {
            *out = (struct hotcharge_frame){.code = hc_lua_object_for_rest(L)};
        } else {
            lua_getinfo(thread, "l", &frame);
            out->line = frame.currentline > 0 ? frame.currentline : 0;
            out->code = hc_lua_object_of(L, thread, &frame);
        }
    }
}

static int pay_from_level(lua_State *L)
{
    struct sample sample;
    lua_State *thread = L;

    sample.depth = 0;
    hc_lua_objects_sweep(L);
    add_frames(L, L, (int)lua_tointeger(L, 1) + 1, &sample); /* level 0 is now this function */
    for (const struct hc_lua_resumption *each = hc_lua_innermost_resumption();
         each && each->coroutine == thread; each = each->outer) {
        thread = each->resumer;
        add_frames(L, thread, 0, &sample);
    }
    hotcharge_safepoint_pay(sample.frames, sample.depth);
    return 0;
}

void hc_lua_pay(lua_State *L, int level)
{
    if (is_busy || !is_paying(L))
        return;
    is_busy = true;
    lua_pushcfunction(L, pay_from_level);
    lua_pushinteger(L, level);
    /* With no memory or no stack left, the debt stands until the next sample. */
    if (lua_pcall(L, 1, 0, 0) != LUA_OK)
        lua_pop(L, 1);
    else if (hc_lua_poll(L) > 0)
        hotcharge_safepoint_pay(NULL, 0); /* that time was not the hot function's */
    is_busy = false;
}
