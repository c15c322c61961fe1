check_PROGRAMS += tests/layout/check
TESTS += tests/layout/check
tests_layout_check_SOURCES = tests/layout/folders.c tests/layout/folders.h \
	tests/layout/cycles.c tests/layout/includes.c tests/layout/signal_safety.c \
	tests/layout/assertions.c tests/layout/type_names.c
tests_layout_check_CFLAGS = $(TEST_CFLAGS)
tests_layout_check_LDADD = $(TEST_LIBS)
EXTRA_DIST += tests/layout/dependencies
