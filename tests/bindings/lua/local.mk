check_PROGRAMS += tests/bindings/lua/check
TESTS += tests/bindings/lua/check
tests_bindings_lua_check_CFLAGS = $(TEST_CFLAGS)
tests_bindings_lua_check_LDADD = $(TEST_LIBS)

if WITH_LUA
tests_bindings_lua_check_SOURCES = tests/bindings/lua/module.c

check_PROGRAMS += tests/bindings/lua/host
tests_bindings_lua_host_SOURCES = tests/bindings/lua/host.c
tests_bindings_lua_host_CFLAGS = $(AM_CFLAGS) $(LUA_CFLAGS) -pthread
tests_bindings_lua_host_LDADD = $(LUA_LIBS)
else
tests_bindings_lua_check_SOURCES = tests/bindings/lua/left_out.c
endif

EXTRA_DIST += tests/bindings/lua/scripts/chunks.lua tests/bindings/lua/scripts/coroutines.lua \
	tests/bindings/lua/scripts/hooks.lua tests/bindings/lua/scripts/names.lua tests/bindings/lua/scripts/overhead.lua \
	tests/bindings/lua/scripts/semantics.lua tests/bindings/lua/scripts/settings.lua tests/bindings/lua/scripts/split.lua \
	tests/bindings/lua/scripts/stacks.lua tests/bindings/lua/scripts/support.lua tests/bindings/lua/scripts/triggers.lua \
	tests/bindings/lua/scripts/compiles.lua tests/bindings/lua/scripts/payback.lua \
	tests/bindings/lua/scripts/warm.lua
