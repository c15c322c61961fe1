check_PROGRAMS += tests/lua/check
TESTS += tests/lua/check
tests_lua_check_CFLAGS = $(TEST_CFLAGS)
tests_lua_check_LDADD = $(TEST_LIBS)

if WITH_LUA
tests_lua_check_SOURCES = tests/lua/module.c

check_PROGRAMS += tests/lua/host
tests_lua_host_SOURCES = tests/lua/host.c
tests_lua_host_CFLAGS = $(AM_CFLAGS) $(LUA_CFLAGS) -pthread
tests_lua_host_LDADD = $(LUA_LIBS)
else
tests_lua_check_SOURCES = tests/lua/left_out.c
endif

EXTRA_DIST += tests/lua/scripts/chunks.lua tests/lua/scripts/coroutines.lua \
	tests/lua/scripts/hooks.lua tests/lua/scripts/names.lua tests/lua/scripts/overhead.lua \
	tests/lua/scripts/semantics.lua tests/lua/scripts/settings.lua tests/lua/scripts/split.lua \
	tests/lua/scripts/stacks.lua tests/lua/scripts/support.lua tests/lua/scripts/triggers.lua
