check_PROGRAMS += tests/traces/check
TESTS += tests/traces/check
tests_traces_check_SOURCES = tests/traces/bad_logs.c tests/traces/pypy.c tests/traces/quirks.c \
	tests/profile/example.c
tests_traces_check_CFLAGS = $(TEST_CFLAGS)
tests_traces_check_LDADD = $(TEST_LIBS)
