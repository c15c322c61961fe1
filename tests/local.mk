# Each folder builds one Check program from its own suites and tests/support.
TEST_CFLAGS = $(TOOLS_CFLAGS) $(CHECK_CFLAGS) -I$(top_srcdir)/tests \
	-DSOURCE_DIR='"$(abs_top_srcdir)"' -DBUILD_DIR='"$(abs_top_builddir)"'
TEST_LIBS = tests/libsupport.la libtools.la $(CHECK_LIBS)

check_LTLIBRARIES += tests/libsupport.la
tests_libsupport_la_SOURCES = tests/support/main.c tests/support/support.c tests/support/support.h \
	tests/support/guest.c tests/support/guest.h tests/support/known.c tests/support/known.h \
	tests/support/skips.c tests/support/skips.h
tests_libsupport_la_CFLAGS = $(TEST_CFLAGS)

include tests/support/local.mk
include tests/core/local.mk
include tests/library/local.mk
include tests/symbols/local.mk
include tests/jitlog/local.mk
include tests/profile/local.mk
include tests/views/local.mk
include tests/traces/local.mk
include tests/fuzz/local.mk
include tests/export/local.mk
include tests/collector/local.mk
include tests/jit/local.mk
include tests/cli/local.mk
include tests/diff/local.mk
include tests/top/local.mk
include tests/threads/local.mk
include tests/code/local.mk
include tests/signals/local.mk
include tests/trees/local.mk
include tests/lua/local.mk
include tests/vm/local.mk
include tests/promises/local.mk
include tests/manual/local.mk
include tests/layout/local.mk
include tests/install/local.mk

# scripts/soak builds and runs these.
EXTRA_DIST += tests/soak/soak.c tests/soak/plugin.c

# scripts/test runs these, with unittest.
EXTRA_DIST += tests/benchmarks

# scripts/test-aarch64 uses these.
EXTRA_DIST += tests/aarch64
