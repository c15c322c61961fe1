check_PROGRAMS += tests/promises/check
TESTS += tests/promises/check
tests_promises_check_SOURCES = tests/promises/api.c tests/promises/commands.c \
	tests/promises/logs.c tests/promises/promises.h tests/promises/python.c
if WITH_LUA
tests_promises_check_SOURCES += tests/promises/lua.c
else
tests_promises_check_SOURCES += tests/bindings/lua/left_out.c
endif
tests_promises_check_CFLAGS = $(TEST_CFLAGS)
tests_promises_check_LDADD = $(TEST_LIBS)

EXTRA_DIST += tests/promises/v1 tests/promises/v1.1
