check_PROGRAMS += tests/views/html/check
TESTS += tests/views/html/check
tests_views_html_check_SOURCES = tests/views/html/browser.c tests/views/html/page.c
tests_views_html_check_CFLAGS = $(TEST_CFLAGS)
tests_views_html_check_LDADD = $(TEST_LIBS)
EXTRA_DIST += tests/views/html/browser
