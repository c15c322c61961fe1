# Each folder builds one Check program from its own suites and tests/support.
TEST_CFLAGS = $(TOOLS_CFLAGS) $(CHECK_CFLAGS) -I$(top_srcdir)/tests \
	-DSOURCE_DIR='"$(abs_top_srcdir)"' -DBUILD_DIR='"$(abs_top_builddir)"'
TEST_LIBS = tests/libsupport.la libtools.la $(CHECK_LIBS)

check_LTLIBRARIES += tests/libsupport.la
tests_libsupport_la_SOURCES = tests/support/main.c tests/support/support.c tests/support/support.h \
	tests/support/unharmed.c tests/support/unharmed.h tests/support/known.c tests/support/known.h \
	tests/support/skips.c tests/support/skips.h
tests_libsupport_la_CFLAGS = $(TEST_CFLAGS)

include tests/support/local.mk
include tests/base/local.mk
include tests/simulator/local.mk
include tests/target/api/local.mk
include tests/collector/symbols/local.mk
include tests/model/jitlog/local.mk
include tests/model/profile/local.mk
include tests/views/report/local.mk
include tests/views/traces/local.mk
include tests/fuzz/local.mk
include tests/views/export/local.mk
include tests/views/html/local.mk
include tests/collector/local.mk
include tests/collector/naming/local.mk
include tests/collector/waits/local.mk
include tests/cli/local.mk
include tests/views/diff/local.mk
include tests/views/top/local.mk
include tests/views/serve/local.mk
include tests/target/threads/local.mk
include tests/stacks/local.mk
include tests/stacks/python/local.mk
include tests/target/signals/local.mk
include tests/target/trees/local.mk
include tests/bindings/lua/local.mk
include tests/bindings/python/local.mk
include tests/examples/pcre2/local.mk
include tests/examples/vm/local.mk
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
