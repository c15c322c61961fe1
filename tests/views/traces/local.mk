check_PROGRAMS += tests/views/traces/check
TESTS += tests/views/traces/check
tests_views_traces_check_SOURCES = tests/views/traces/bad_logs.c tests/views/traces/pypy.c tests/views/traces/quirks.c \
	tests/model/profile/example.c
tests_views_traces_check_CFLAGS = $(TEST_CFLAGS)
tests_views_traces_check_LDADD = $(TEST_LIBS)
