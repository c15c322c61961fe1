check_PROGRAMS += tests/cli/check
TESTS += tests/cli/check
tests_cli_check_SOURCES = tests/cli/attach.c tests/cli/ctl.c tests/cli/report.c \
	tests/cli/schedule.c tests/cli/usage.c
tests_cli_check_CFLAGS = $(TEST_CFLAGS)
tests_cli_check_LDADD = $(TEST_LIBS)

check_PROGRAMS += tests/cli/attached
tests_cli_attached_SOURCES = tests/cli/attached.c
tests_cli_attached_CFLAGS = $(TEST_CFLAGS)
EXTRA_tests_cli_check_DEPENDENCIES = tests/cli/attached
EXTRA_DIST += tests/cli/mock_paranoia.c
