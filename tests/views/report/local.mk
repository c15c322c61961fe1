check_PROGRAMS += tests/views/report/check
TESTS += tests/views/report/check
tests_views_report_check_SOURCES = \
	tests/views/report/annotate.c tests/views/report/assembly.c \
	tests/views/report/calls.c tests/views/report/inlining.c tests/views/report/selection.c \
	tests/views/report/processes.c tests/views/report/python.c \
	tests/views/report/report.c tests/views/report/report_json.c tests/views/report/text.c tests/views/report/warnings.c \
	tests/views/report/waits.c
tests_views_report_check_CFLAGS = $(TEST_CFLAGS)
tests_views_report_check_LDADD = $(TEST_LIBS)
EXTRA_DIST += tests/views/report/programs/inlined.c tests/views/report/programs/inlined.cc \
	tests/views/report/programs/inlined.rs tests/views/report/programs/divides.c
