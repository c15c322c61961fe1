check_PROGRAMS += tests/support/check tests/support/specimen
TESTS += tests/support/check
tests_support_check_SOURCES = tests/support/counting.c
tests_support_check_CFLAGS = $(TEST_CFLAGS)
tests_support_check_LDADD = $(TEST_LIBS)

tests_support_specimen_SOURCES = tests/support/specimen.c
tests_support_specimen_CFLAGS = $(TEST_CFLAGS)
tests_support_specimen_LDADD = $(TEST_LIBS)

EXTRA_DIST += tests/support/summarize
