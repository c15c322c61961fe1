check_PROGRAMS += tests/views/diff/check
TESTS += tests/views/diff/check
tests_views_diff_check_SOURCES = \
	tests/views/diff/command.c tests/views/diff/noise.c tests/views/diff/pairs.c \
	tests/views/diff/paths.c
tests_views_diff_check_CFLAGS = $(TEST_CFLAGS)
tests_views_diff_check_LDADD = $(TEST_LIBS)
