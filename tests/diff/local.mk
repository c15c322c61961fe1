check_PROGRAMS += tests/diff/check
TESTS += tests/diff/check
tests_diff_check_SOURCES = \
	tests/diff/command.c tests/diff/noise.c tests/diff/pairs.c
tests_diff_check_CFLAGS = $(TEST_CFLAGS)
tests_diff_check_LDADD = $(TEST_LIBS)
