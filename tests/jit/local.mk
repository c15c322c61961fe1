check_PROGRAMS += tests/jit/check
TESTS += tests/jit/check
tests_jit_check_SOURCES = tests/jit/map_lines.c tests/jit/perf_maps.c
tests_jit_check_CFLAGS = $(TEST_CFLAGS)
tests_jit_check_LDADD = $(TEST_LIBS)

# The tests compile this themselves, without the build's sanitizers.
EXTRA_DIST += tests/jit/generator.c
