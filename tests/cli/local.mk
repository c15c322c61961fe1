check_PROGRAMS += tests/cli/check
TESTS += tests/cli/check
tests_cli_check_SOURCES = tests/cli/ctl.c tests/cli/report.c \
	tests/cli/schedule.c tests/cli/usage.c
tests_cli_check_CFLAGS = $(TEST_CFLAGS)
tests_cli_check_LDADD = $(TEST_LIBS)
