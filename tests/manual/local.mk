check_PROGRAMS += tests/manual/check
TESTS += tests/manual/check
tests_manual_check_SOURCES = tests/manual/pages.c tests/manual/pages.h tests/manual/links.c \
	tests/manual/man_pages.c tests/manual/messages.c tests/manual/readme.c tests/manual/settings.c \
	tests/manual/terms.c
tests_manual_check_CFLAGS = $(TEST_CFLAGS)
tests_manual_check_LDADD = $(TEST_LIBS)
