check_PROGRAMS += tests/core/check
TESTS += tests/core/check
tests_core_check_SOURCES = tests/core/ledger.c tests/core/ring.c tests/core/rule_cache.c \
	tests/core/settings.c
tests_core_check_CFLAGS = $(TEST_CFLAGS) $(UNWIND_CFLAGS)
tests_core_check_LDADD = $(TEST_LIBS)
