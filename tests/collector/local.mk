check_PROGRAMS += tests/collector/check
TESTS += tests/collector/check
tests_collector_check_SOURCES = \
	tests/collector/faults.c \
	tests/collector/records.c \
	tests/collector/churn.c \
	tests/collector/last_stack.c \
	tests/collector/outputs.c \
	tests/collector/programs.c \
	tests/collector/rotation.c \
	tests/collector/run.c \
	tests/collector/system_calls.c \
	tests/collector/trees.c \
	tests/collector/unpreloaded.c
tests_collector_check_CFLAGS = $(TEST_CFLAGS)
tests_collector_check_LDADD = $(TEST_LIBS)

# The tests compile this themselves, statically too, and without the build's sanitizers.
EXTRA_DIST += tests/collector/target.c tests/collector/target.h
EXTRA_DIST += tests/collector/flood.c tests/collector/relay.c tests/collector/stalled_disk.c


check_PROGRAMS += tests/collector/evals
tests_collector_evals_SOURCES = tests/collector/evals.c
tests_collector_evals_CFLAGS = $(TEST_CFLAGS)
tests_collector_evals_LDADD = libhotcharge.la
tests_collector_evals_LDFLAGS = -no-install
EXTRA_tests_collector_check_DEPENDENCIES = tests/collector/evals
