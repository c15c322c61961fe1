check_PROGRAMS += tests/threads/check
TESTS += tests/threads/check
tests_threads_check_SOURCES = tests/threads/lives.c tests/threads/rates.c
tests_threads_check_CFLAGS = $(TEST_CFLAGS)
tests_threads_check_LDADD = $(TEST_LIBS)

# Targets stand for other people's programs, so they do not get the build's flags.
BUILD_TARGET = $(AM_V_CCLD)$(MKDIR_P) $(@D) && cc -O2 -D_GNU_SOURCE -I$(top_srcdir)/tests -o $@
THREADS_TARGETS = tests/threads/lives-target tests/threads/rates-target tests/threads/early.so
EXTRA_tests_threads_check_DEPENDENCIES = $(THREADS_TARGETS)
CLEANFILES += $(THREADS_TARGETS)
EXTRA_DIST += tests/threads/targets/early.c tests/threads/targets/lives.c \
	tests/threads/targets/rates.c tests/threads/targets/threads.h tests/support/seccomp.h

tests/threads/%-target: tests/threads/targets/%.c tests/threads/targets/threads.h
	$(BUILD_TARGET) -Wl,-z,now $<
tests/threads/early.so: tests/threads/targets/early.c tests/threads/targets/threads.h
	$(BUILD_TARGET) -shared -fPIC $<
