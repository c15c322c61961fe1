check_PROGRAMS += tests/top/check
TESTS += tests/top/check
tests_top_check_SOURCES = tests/top/fifo.c tests/top/frames.c tests/top/logs.c tests/top/logs.h \
	tests/top/processes.c tests/top/terminal.c
tests_top_check_CFLAGS = $(TEST_CFLAGS)
tests_top_check_LDADD = $(TEST_LIBS)
