check_PROGRAMS += tests/views/export/check
TESTS += tests/views/export/check
tests_views_export_check_SOURCES = tests/views/export/logs.c tests/views/export/logs.h \
	tests/views/export/perf_script.c \
	tests/views/export/folded.c tests/views/export/output.c tests/views/export/pprof.c
tests_views_export_check_CFLAGS = $(TEST_CFLAGS)
tests_views_export_check_LDADD = $(TEST_LIBS)
EXTRA_DIST += tests/views/export/speedscope.mjs
