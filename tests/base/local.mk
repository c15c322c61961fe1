check_PROGRAMS += tests/base/check
TESTS += tests/base/check
tests_base_check_SOURCES = tests/base/heap.c tests/base/hot_lines.c tests/base/ledger.c \
	tests/base/lazy_table.c tests/base/ring.c tests/base/rule_cache.c \
	tests/base/settings.c
tests_base_check_CFLAGS = $(TEST_CFLAGS) $(UNWIND_CFLAGS)
tests_base_check_LDADD = $(TEST_LIBS)
