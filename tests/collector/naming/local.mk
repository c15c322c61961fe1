check_PROGRAMS += tests/collector/naming/check
TESTS += tests/collector/naming/check
tests_collector_naming_check_SOURCES = \
	tests/collector/naming/map_lines.c \
	tests/collector/naming/mappings.c \
	tests/collector/naming/perf_maps.c
tests_collector_naming_check_CFLAGS = $(TEST_CFLAGS)
tests_collector_naming_check_LDADD = $(TEST_LIBS)

# The tests compile this themselves, without the build's sanitizers.
EXTRA_DIST += tests/collector/naming/generator.c
