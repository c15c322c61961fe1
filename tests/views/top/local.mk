check_PROGRAMS += tests/views/top/check
TESTS += tests/views/top/check
tests_views_top_check_SOURCES = tests/views/top/fifo.c tests/views/top/frames.c tests/views/top/logs.c tests/views/top/logs.h \
	tests/views/top/processes.c tests/views/top/terminal.c
tests_views_top_check_CFLAGS = $(TEST_CFLAGS)
tests_views_top_check_LDADD = $(TEST_LIBS)
