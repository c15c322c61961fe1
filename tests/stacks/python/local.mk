check_PROGRAMS += tests/stacks/python/check
TESTS += tests/stacks/python/check
tests_stacks_python_check_SOURCES = tests/stacks/python/builds.c tests/stacks/python/codes.c \
	tests/stacks/python/frames.c tests/stacks/python/python.c tests/stacks/python/python.h \
	tests/stacks/python/states.c
tests_stacks_python_check_CFLAGS = $(TEST_CFLAGS)
tests_stacks_python_check_LDADD = $(TEST_LIBS)

# The tests compile these themselves, for the Python that they are given.
EXTRA_DIST += tests/stacks/python/targets/cases.py tests/stacks/python/targets/embedder.c \
	tests/stacks/python/targets/impostor.c tests/stacks/python/targets/layout.c \
	tests/stacks/python/targets/lines.py
