check_PROGRAMS += tests/model/jitlog/check
TESTS += tests/model/jitlog/check
tests_model_jitlog_check_SOURCES = tests/model/jitlog/records.c tests/model/jitlog/size.c
tests_model_jitlog_check_CFLAGS = $(TEST_CFLAGS)
tests_model_jitlog_check_LDADD = $(TEST_LIBS)
EXTRA_tests_model_jitlog_check_DEPENDENCIES = tests/model/jitlog/long_log

EXTRA_DIST += \
	tests/model/jitlog/pypy/calls.jitlog.gz tests/model/jitlog/pypy/calls.marks \
	tests/model/jitlog/pypy/loops.jitlog tests/model/jitlog/pypy/loops.marks

check_PROGRAMS += tests/model/jitlog/long_log
tests_model_jitlog_long_log_SOURCES = tests/model/jitlog/long_log.c
tests_model_jitlog_long_log_CFLAGS = $(TOOLS_CFLAGS)
tests_model_jitlog_long_log_LDADD = libtools.la
