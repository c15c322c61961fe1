#include "bindings/lua/cold.h"

#include "bindings/lua/compiles.h"
#include "bindings/lua/listeners.h"

static struct hc_lua_listeners listeners = {.failure = "the function for cold code failed: "};

static int call_script(lua_State *L)
{
    const hotcharge_compile *compiled = lua_touserdata(L, 1);

    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &listeners) == LUA_TFUNCTION &&
        hc_lua_push_compile(L, *compiled))
        lua_call(L, 2, 0);
    return 0;
}

static void on_cold(hotcharge_compile compiled, hotcharge_code code, void *data, void *unused)
{
    (void)code, (void)data, (void)unused;
    hc_lua_deliver(&listeners, call_script, &compiled);
}

static int subscribe(bool is_wanted, const void *seconds)
{
    return hotcharge_on_cold(is_wanted ? on_cold : NULL, NULL, *(const double *)seconds);
}

int hc_lua_listen_for_cold(lua_State *L, double seconds)
{
    return hc_lua_listen(L, &listeners, subscribe, &seconds);
}
