check_PROGRAMS += tests/target/threads/check
TESTS += tests/target/threads/check
tests_target_threads_check_SOURCES = tests/target/threads/lives.c tests/target/threads/rates.c
tests_target_threads_check_CFLAGS = $(TEST_CFLAGS)
tests_target_threads_check_LDADD = $(TEST_LIBS)

# Targets stand for other people's programs, so they do not get the build's flags.
BUILD_TARGET = $(AM_V_CCLD)$(MKDIR_P) $(@D) && cc -O2 -D_GNU_SOURCE -I$(top_srcdir)/tests -o $@
THREADS_TARGETS = tests/target/threads/lives-target tests/target/threads/rates-target tests/target/threads/early.so
EXTRA_tests_target_threads_check_DEPENDENCIES = $(THREADS_TARGETS)
CLEANFILES += $(THREADS_TARGETS)
EXTRA_DIST += tests/target/threads/targets/early.c tests/target/threads/targets/lives.c \
	tests/target/threads/targets/rates.c tests/target/threads/targets/threads.h tests/support/seccomp.h

tests/target/threads/%-target: tests/target/threads/targets/%.c tests/target/threads/targets/threads.h
	$(BUILD_TARGET) -Wl,-z,now $<
tests/target/threads/early.so: tests/target/threads/targets/early.c tests/target/threads/targets/threads.h
	$(BUILD_TARGET) -shared -fPIC $<
