check_PROGRAMS += tests/views/serve/check
TESTS += tests/views/serve/check
tests_views_serve_check_SOURCES = tests/views/serve/arguments.c tests/views/serve/history.c \
	tests/views/serve/http.c
tests_views_serve_check_CFLAGS = $(TEST_CFLAGS)
tests_views_serve_check_LDADD = $(TEST_LIBS)
