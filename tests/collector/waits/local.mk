check_PROGRAMS += tests/collector/waits/check
TESTS += tests/collector/waits/check
tests_collector_waits_check_SOURCES = \
	tests/collector/waits/time_split.c \
	tests/collector/waits/watching.c
tests_collector_waits_check_CFLAGS = $(TEST_CFLAGS)
tests_collector_waits_check_LDADD = $(TEST_LIBS)

# The tests compile this themselves, without the build's sanitizers.
EXTRA_DIST += tests/collector/waits/waiter.c tests/collector/waits/waiter.py
