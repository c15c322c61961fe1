check_PROGRAMS += tests/views/check
TESTS += tests/views/check
tests_views_check_SOURCES = \
	tests/views/annotate.c tests/views/calls.c tests/views/inlining.c tests/views/selection.c \
	tests/views/report.c tests/views/report_json.c tests/views/text.c tests/views/warnings.c
tests_views_check_CFLAGS = $(TEST_CFLAGS)
tests_views_check_LDADD = $(TEST_LIBS)
EXTRA_DIST += tests/views/programs/inlined.c tests/views/programs/inlined.cc \
	tests/views/programs/inlined.rs
