check_PROGRAMS += tests/target/signals/check
TESTS += tests/target/signals/check
tests_target_signals_check_SOURCES = tests/target/signals/cases.c
tests_target_signals_check_CFLAGS = $(TEST_CFLAGS)
tests_target_signals_check_LDADD = $(TEST_LIBS)

# The tests compile these themselves, without the build's sanitizers.
EXTRA_DIST += tests/target/signals/host.h tests/target/signals/actions.c tests/target/signals/children.c \
	tests/target/signals/claims.c tests/target/signals/confined.c tests/target/signals/slow_tick.c \
	tests/target/signals/masks.c tests/target/signals/preemption.c tests/target/signals/stacks.c tests/target/signals/waits.c
