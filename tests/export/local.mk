check_PROGRAMS += tests/export/check
TESTS += tests/export/check
tests_export_check_SOURCES = tests/export/logs.c tests/export/logs.h \
	tests/export/folded.c tests/export/output.c tests/export/page.c tests/export/pprof.c
tests_export_check_CFLAGS = $(TEST_CFLAGS)
tests_export_check_LDADD = $(TEST_LIBS)
EXTRA_DIST += tests/export/reader.js
