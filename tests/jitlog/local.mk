check_PROGRAMS += tests/jitlog/check
TESTS += tests/jitlog/check
tests_jitlog_check_SOURCES = tests/jitlog/records.c tests/jitlog/size.c
tests_jitlog_check_CFLAGS = $(TEST_CFLAGS)
tests_jitlog_check_LDADD = $(TEST_LIBS)
EXTRA_tests_jitlog_check_DEPENDENCIES = tests/jitlog/long_log

EXTRA_DIST += \
	tests/jitlog/pypy/calls.jitlog.gz tests/jitlog/pypy/calls.marks \
	tests/jitlog/pypy/loops.jitlog tests/jitlog/pypy/loops.marks

check_PROGRAMS += tests/jitlog/long_log
tests_jitlog_long_log_SOURCES = tests/jitlog/long_log.c
tests_jitlog_long_log_CFLAGS = $(TOOLS_CFLAGS)
tests_jitlog_long_log_LDADD = libtools.la
