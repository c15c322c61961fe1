check_PROGRAMS += tests/collector/symbols/check
TESTS += tests/collector/symbols/check
tests_collector_symbols_check_SOURCES = \
	tests/collector/symbols/binaries.c tests/collector/symbols/binaries.h \
	tests/collector/symbols/cache.c \
	tests/collector/symbols/capture.c tests/collector/symbols/demangle.c \
	tests/collector/symbols/functions.c tests/collector/symbols/go.c \
	tests/collector/symbols/lines.c \
	tests/collector/symbols/sandbox.c tests/collector/symbols/servers.c
tests_collector_symbols_check_CFLAGS = $(TEST_CFLAGS)
tests_collector_symbols_check_LDADD = $(TEST_LIBS)
EXTRA_DIST += tests/collector/symbols/programs/busy.c tests/collector/symbols/programs/shares.go
EXTRA_DIST += tests/collector/symbols/programs/far_callers.go
EXTRA_DIST += tests/collector/symbols/programs/nested.rs tests/collector/symbols/programs/overloads.cc \
	tests/collector/symbols/programs/private.cc tests/collector/symbols/programs/shapes.c
