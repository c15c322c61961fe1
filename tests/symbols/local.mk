check_PROGRAMS += tests/symbols/check
TESTS += tests/symbols/check
tests_symbols_check_SOURCES = \
	tests/symbols/binaries.c tests/symbols/binaries.h \
	tests/symbols/capture.c tests/symbols/demangle.c \
	tests/symbols/functions.c tests/symbols/lines.c \
	tests/symbols/sandbox.c tests/symbols/servers.c
tests_symbols_check_CFLAGS = $(TEST_CFLAGS)
tests_symbols_check_LDADD = $(TEST_LIBS)
EXTRA_DIST += tests/symbols/programs/busy.c
EXTRA_DIST += tests/symbols/programs/nested.rs tests/symbols/programs/overloads.cc \
	tests/symbols/programs/private.cc tests/symbols/programs/shapes.c
