check_PROGRAMS += tests/views/check
TESTS += tests/views/check
tests_views_check_SOURCES = \
	tests/views/known.c tests/views/known.h \
	tests/views/report.c tests/views/report_json.c tests/views/text.c
tests_views_check_CFLAGS = $(TEST_CFLAGS)
tests_views_check_LDADD = $(TEST_LIBS)
