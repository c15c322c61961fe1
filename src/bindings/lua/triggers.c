#include "bindings/lua/triggers.h"

#include "bindings/lua/listeners.h"
#include "bindings/lua/objects.h"
#include "bindings/lua/payback.h"

#include <lauxlib.h>
#include <string.h>

static struct hc_lua_listeners listeners = {.failure = "the trigger's function failed: "};

struct delivery {
    const struct hotcharge_trigger *trigger;
    enum hotcharge_verdict verdict;
};

static enum hotcharge_verdict verdict_on_top(lua_State *L)
{
    if (lua_isnil(L, -1) || lua_isboolean(L, -1))
        return lua_toboolean(L, -1) ? HOTCHARGE_REARM : HOTCHARGE_DONE;

    const char *word = luaL_tolstring(L, -1, NULL);
    if (strcmp(word, "rearm") == 0)
        return HOTCHARGE_REARM;
    if (strcmp(word, "done") != 0)
        luaL_error(L, "it must return \"rearm\", \"done\", a boolean or nothing, not %s", word);
    return HOTCHARGE_DONE;
}

static const char *name_of_cause(enum hotcharge_cause cause)
{
    switch (cause) {
    case HOTCHARGE_BY_WATERMARK:
        return "watermark";
    case HOTCHARGE_BY_BUDGET:
        return "budget";
    case HOTCHARGE_BY_PAYBACK:
        return "payback";
    case HOTCHARGE_BY_WARM_START:
        return "warm_start";
    }
    return "unknown"; /* from a later library */
}

/* To the table on top of the stack. */
static void add_trigger_fields(lua_State *L, const struct hotcharge_trigger *trigger)
{
    hc_lua_add_stats(L, &(struct hotcharge_stats){.interpreted_ms = trigger->interpreted_ms,
                                                  .compiled_ms = trigger->compiled_ms,
                                                  .saving_ms = trigger->saving_ms,
                                                  .line = trigger->line});
    lua_pushstring(L, name_of_cause(trigger->cause));
    lua_setfield(L, -2, "cause");
}

static int call_script(lua_State *L)
{
    struct delivery *delivery = lua_touserdata(L, 1);
    const struct hotcharge_trigger *trigger = delivery->trigger;
    struct hotcharge_entry entry = {trigger->code, trigger->charge, trigger->share};

    if (!hc_lua_push_details(L, &entry))
        return 0;
    delivery->verdict = HOTCHARGE_DONE;
    add_trigger_fields(L, trigger);
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &listeners) != LUA_TFUNCTION ||
        lua_getfield(L, -2, "func") == LUA_TNIL)
        return 0;
    lua_pushvalue(L, -3);
    lua_call(L, 2, 1);
    delivery->verdict = verdict_on_top(L);
    return 0;
}

/* A trigger that another OS thread's state was about to poll for is re-armed, to come again. */
static enum hotcharge_verdict on_trigger(const struct hotcharge_trigger *trigger, void *unused)
{
    struct delivery delivery = {trigger, HOTCHARGE_REARM};

    (void)unused;
    hc_lua_deliver(&listeners, call_script, &delivery);
    return delivery.verdict;
}

static int subscribe(bool is_wanted, const void *unused)
{
    (void)unused;
    return hotcharge_on_trigger(is_wanted ? on_trigger : NULL, NULL, HOTCHARGE_ON_POLL);
}

int hc_lua_listen_for_triggers(lua_State *L)
{
    return hc_lua_listen(L, &listeners, subscribe, NULL);
}
