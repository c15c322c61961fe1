#include "bindings/lua/objects.h"

#include "bindings/lua/closure.h"
#include "bindings/lua/names.h"
#include "bindings/lua/tables.h"

#include <lauxlib.h>

enum { FEWEST_SWEPT = 256, SOURCE_BYTES_HASHED = 256 };
enum { MOST_HOT = 1000 }; /* hotcharge_top() leaves out shares of 0.1% or less */

/* A userdata, whose user values are below. */
struct object {
    hotcharge_code code;
    int line;
    bool is_needed;
};

enum { NAME = 1, FILE_NAME, USER_VALUES = FILE_NAME };

struct object_census {
    size_t objects;
    size_t next_sweep;
};

/* Registry keys, by address. */
static char by_identity; /* identity -> object */
static char by_code;     /* code -> object */
static char by_closure;  /* function -> object, weak in its keys */
static char latest;      /* code -> the function last sampled, weak in its values */
static char census_key;

/* Costs that were set before the function had an object: a call site may yet give it its name. */
static char early_costs; /* function -> milliseconds, weak in its keys */
static char with_cost;   /* identity -> that function, weak in its values */

enum { IDENTITY_OF_REST = 0 };

static void push_registered(lua_State *L, const char *key)
{
    lua_rawgetp(L, LUA_REGISTRYINDEX, key);
}

/* Pushes table[key], and returns its type. */
static int get(lua_State *L, const char *table, uint64_t key)
{
    push_registered(L, table);

    int type = lua_rawgeti(L, -1, (lua_Integer)key);
    lua_remove(L, -2);
    return type;
}

/* Sets table[key] to the value at an absolute index. */
static void put(lua_State *L, const char *table, uint64_t key, int value)
{
    push_registered(L, table);
    lua_pushvalue(L, value);
    lua_rawseti(L, -2, (lua_Integer)key);
    lua_pop(L, 1);
}

static struct object_census *census_of(lua_State *L)
{
    push_registered(L, &census_key);

    struct object_census *census = lua_touserdata(L, -1);
    lua_pop(L, 1);
    return census;
}

void hc_lua_objects_open(lua_State *L)
{
    hc_lua_make_table(L, &by_identity, NULL);
    hc_lua_make_table(L, &by_code, NULL);
    hc_lua_make_table(L, &by_closure, "k");
    hc_lua_make_table(L, &latest, "v");
    hc_lua_make_table(L, &early_costs, "k");
    hc_lua_make_table(L, &with_cost, "v");

    struct object_census *census = lua_newuserdatauv(L, sizeof *census, 0);
    *census = (struct object_census){.next_sweep = FEWEST_SWEPT};
    lua_rawsetp(L, LUA_REGISTRYINDEX, &census_key);
}

/* FNV-1a, as a lua_Writer. */
static int hash_bytes(lua_State *L, const void *bytes, size_t size, void *arg)
{
    uint64_t *hash = arg;

    (void)L;
    for (size_t i = 0; i < size; i++)
        *hash = (*hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
    return 0;
}

/* Fills in the "S" fields for the function on top of the stack. */
static void describe_source(lua_State *L, lua_Debug *frame)
{
    lua_pushvalue(L, -1);
    lua_getinfo(L, ">S", frame);
}

/* Of the function on top. A prototype's address may be reused, so what it holds counts too. */
static uint64_t identity_of(lua_State *L, const lua_Debug *frame)
{
    if (lua_iscfunction(L, -1))
        return (uintptr_t)lua_tocfunction(L, -1);

    uint64_t hash = 0xcbf29ce484222325;
    size_t length = frame->srclen < SOURCE_BYTES_HASHED ? frame->srclen : SOURCE_BYTES_HASHED;
    hash_bytes(L, hc_lua_closure_code(L, -1), sizeof(void *), &hash);
    hash_bytes(L, frame->source, length, &hash);
    lua_dump(L, hash_bytes, &hash, true);
    return hash;
}

/* Swaps the name and the file on top of the stack for a new object. */
static void make_object(lua_State *L, uint64_t identity, int line)
{
    const char *name = lua_tostring(L, -2);
    const char *file = lua_tostring(L, -1);
    struct object *object = lua_newuserdatauv(L, sizeof *object, USER_VALUES);

    *object = (struct object){.line = line};
    lua_insert(L, -3);
    lua_setiuservalue(L, -3, FILE_NAME);
    lua_setiuservalue(L, -2, NAME);
    if (hotcharge_code_register(name, file, line, &object->code) != 0)
        luaL_error(L, "no room for another function");
    put(L, &by_code, object->code, lua_gettop(L));
    put(L, &by_identity, identity, lua_gettop(L));
    census_of(L)->objects++;
}

static hotcharge_code code_on_top(lua_State *L)
{
    return ((const struct object *)lua_touserdata(L, -1))->code;
}

/* For the new object on top of the stack. */
static void apply_early_cost(lua_State *L, uint64_t identity)
{
    hotcharge_code code = code_on_top(L);

    push_registered(L, &early_costs);
    get(L, &with_cost, identity);
    if (lua_rawget(L, -2) != LUA_TNIL)
        hotcharge_code_set_cost(code, lua_tonumber(L, -1));
    lua_pop(L, 2);
}

/* Pushes the object for the function on top of the stack. With no `thread`, it is not running. */
static void push_object(lua_State *L, lua_State *thread, lua_Debug *frame)
{
    int function = lua_gettop(L);
    uint64_t identity = identity_of(L, frame);

    if (get(L, &by_identity, identity) != LUA_TNIL)
        return;
    lua_pop(L, 1);
    frame->name = NULL;
    if (thread)
        lua_getinfo(thread, "n", frame);
    hc_lua_push_name(L, function, frame);
    hc_lua_push_file(L, frame);
    make_object(L, identity, frame->linedefined > 0 ? frame->linedefined : 0);
    apply_early_cost(L, identity);
}

/* Pops a function, and returns the code of its object, which is kept while the function lives. */
static hotcharge_code pop_as_code(lua_State *L, lua_State *thread, lua_Debug *frame)
{
    int function = lua_gettop(L);
    int cache = function + 1;

    push_registered(L, &by_closure);
    lua_pushvalue(L, function);
    if (lua_rawget(L, cache) == LUA_TNIL) {
        lua_copy(L, function, -1);
        describe_source(L, frame);
        push_object(L, thread, frame);
        lua_pushvalue(L, function);
        lua_pushvalue(L, -2);
        lua_rawset(L, cache);
    }

    hotcharge_code code = code_on_top(L);
    put(L, &latest, code, function);
    lua_settop(L, function - 1);
    return code;
}

hotcharge_code hc_lua_object_of(lua_State *L, lua_State *thread, lua_Debug *frame)
{
    if (!lua_checkstack(thread, 1))
        return 0;
    lua_getinfo(thread, "f", frame);
    lua_xmove(thread, L, 1);
    return pop_as_code(L, thread, frame);
}

hotcharge_code hc_lua_object_for(lua_State *L, int function)
{
    lua_Debug source;

    lua_pushvalue(L, function);
    return pop_as_code(L, NULL, &source);
}

static uint64_t identity_at(lua_State *L, int function)
{
    lua_Debug source;

    lua_pushvalue(L, function);
    describe_source(L, &source);

    uint64_t identity = identity_of(L, &source);
    lua_pop(L, 1);
    return identity;
}

hotcharge_code hc_lua_object_if_any(lua_State *L, int function)
{
    bool has_object = get(L, &by_identity, identity_at(L, function)) != LUA_TNIL;

    lua_pop(L, 1);
    return has_object ? hc_lua_object_for(L, function) : 0;
}

void hc_lua_object_set_cost(lua_State *L, int function, double ms)
{
    hotcharge_code code = hc_lua_object_if_any(L, function);

    if (code) {
        hotcharge_code_set_cost(code, ms);
        return;
    }
    push_registered(L, &early_costs);
    lua_pushvalue(L, function);
    lua_pushnumber(L, ms);
    lua_rawset(L, -3);
    lua_pop(L, 1);
    put(L, &with_cost, identity_at(L, function), function);
}

hotcharge_code hc_lua_object_for_rest(lua_State *L)
{
    if (get(L, &by_identity, IDENTITY_OF_REST) == LUA_TNIL) {
        lua_pop(L, 1);
        lua_pushliteral(L, "[outer frames]");
        lua_pushliteral(L, "[Lua]");
        make_object(L, IDENTITY_OF_REST, 0);
    }

    hotcharge_code code = code_on_top(L);
    lua_pop(L, 1);
    return code;
}

const struct hotcharge_entry *hc_lua_push_hottest(lua_State *L, int *count)
{
    struct hotcharge_entry *entries = lua_newuserdatauv(L, MOST_HOT * sizeof *entries, 0);

    *count = hotcharge_top(entries, MOST_HOT);
    if (*count < 0)
        luaL_error(L, "hotcharge: not enough memory");
    return entries;
}

static void mark_needed(lua_State *L)
{
    int count = 0;
    const struct hotcharge_entry *hottest = hc_lua_push_hottest(L, &count);

    for (int i = 0; i < count; i++) {
        if (get(L, &by_code, hottest[i].code) != LUA_TNIL)
            ((struct object *)lua_touserdata(L, -1))->is_needed = true;
        lua_pop(L, 1);
    }
    push_registered(L, &by_closure);
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1))
        ((struct object *)lua_touserdata(L, -1))->is_needed = true;
    lua_pop(L, 2);
}

/* Clears the marks too. */
static void drop_unmarked(lua_State *L)
{
    struct object_census *census = census_of(L);

    lua_pushnil(L);
    int nil = lua_gettop(L);
    push_registered(L, &by_identity);
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        struct object *object = lua_touserdata(L, -1);

        if (!object->is_needed) {
            hotcharge_code_unregister(object->code);
            put(L, &by_code, object->code, nil);
            put(L, &by_identity, lua_tointeger(L, -2), nil);
            census->objects--;
        }
        object->is_needed = false;
    }
    lua_pop(L, 2);
    census->next_sweep = 2 * census->objects + FEWEST_SWEPT;
}

void hc_lua_objects_sweep(lua_State *L)
{
    const struct object_census *census = census_of(L);

    if (census->objects >= census->next_sweep) {
        mark_needed(L);
        drop_unmarked(L);
    }
}

void hc_lua_objects_close(lua_State *L)
{
    drop_unmarked(L);
}

/* Pushes a closure of the object on top of the stack, or nil if all that were sampled are gone. */
static void push_function(lua_State *L)
{
    int object = lua_gettop(L);

    if (get(L, &latest, code_on_top(L)) != LUA_TNIL)
        return;
    push_registered(L, &by_closure);
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1))
        if (lua_rawequal(L, -1, object))
            lua_copy(L, -2, object + 1);
    lua_pop(L, 1);
}

bool hc_lua_push_details(lua_State *L, const struct hotcharge_entry *entry)
{
    if (get(L, &by_code, entry->code) == LUA_TNIL) {
        lua_pop(L, 1);
        return false;
    }

    int object = lua_gettop(L);
    push_function(L);
    lua_newtable(L);
    lua_insert(L, -2);
    lua_setfield(L, -2, "func");
    lua_getiuservalue(L, object, NAME);
    lua_setfield(L, -2, "name");
    lua_getiuservalue(L, object, FILE_NAME);
    lua_setfield(L, -2, "file");
    lua_pushinteger(L, ((const struct object *)lua_touserdata(L, object))->line);
    lua_setfield(L, -2, "line");
    lua_pushnumber(L, entry->charge);
    lua_setfield(L, -2, "charge");
    lua_pushnumber(L, entry->share);
    lua_setfield(L, -2, "share");
    lua_replace(L, object);
    return true;
}
