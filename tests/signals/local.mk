check_PROGRAMS += tests/signals/check
TESTS += tests/signals/check
tests_signals_check_SOURCES = tests/signals/cases.c
tests_signals_check_CFLAGS = $(TEST_CFLAGS)
tests_signals_check_LDADD = $(TEST_LIBS)

# The tests compile these themselves, without the build's sanitizers.
EXTRA_DIST += tests/signals/host.h tests/signals/actions.c tests/signals/children.c \
	tests/signals/claims.c tests/signals/confined.c tests/signals/slow_tick.c \
	tests/signals/masks.c tests/signals/preemption.c tests/signals/stacks.c tests/signals/waits.c
