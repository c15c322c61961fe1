check_PROGRAMS += tests/bindings/python/check
TESTS += tests/bindings/python/check
tests_bindings_python_check_SOURCES = tests/bindings/python/package.c
tests_bindings_python_check_CFLAGS = $(TEST_CFLAGS)
tests_bindings_python_check_LDADD = $(TEST_LIBS)

EXTRA_DIST += tests/bindings/python/scripts
