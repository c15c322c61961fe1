# One Makefile builds everything; each folder lists its own files in a local.mk.
ACLOCAL_AMFLAGS = -I .aux

# The library and the program find each other by these paths, so that a prefix can be moved.
relative = $(shell realpath --canonicalize-missing --no-symlinks --relative-to='$(1)' '$(2)')
libdir_from_bindir = $(call relative,$(bindir),$(libdir))
bindir_from_libdir = $(call relative,$(libdir),$(bindir))

AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir)/include -I$(top_srcdir)/src \
	-DHC_LIBUNWIND_PATH='"$(LIBUNWIND_PATH)"' \
	-DHC_LIBDIR_FROM_BINDIR='"$(libdir_from_bindir)"' \
	-DHC_BINDIR_FROM_LIBDIR='"$(bindir_from_libdir)"'
AM_CFLAGS = -std=gnu11 $(WARNING_FLAGS) -fvisibility=hidden -fno-math-errno

include_HEADERS = include/hotcharge.h
bin_PROGRAMS =
lib_LTLIBRARIES =
noinst_PROGRAMS =
noinst_LTLIBRARIES =
check_PROGRAMS =
check_LTLIBRARIES =
TESTS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = .ci .clang-format .clang-tidy .gitignore LICENSE docs scripts \
	.npmrc eslint.config.mjs package.json package-lock.json tsconfig.json

# libcore is what both sides share: plain C that needs only libc and libiberty.
noinst_LTLIBRARIES += libcore.la
libcore_la_SOURCES =

# libtools is all of the hotcharge program but main(), so that tests can link it.
TOOLS_CFLAGS = $(AM_CFLAGS) $(GLIB_CFLAGS) $(JANSSON_CFLAGS) $(DW_CFLAGS) $(ZLIB_CFLAGS) \
	$(ISAL_CFLAGS) $(ZSTD_CFLAGS) $(UNWIND_CFLAGS)
noinst_LTLIBRARIES += libtools.la
libtools_la_SOURCES =
libtools_la_CFLAGS = $(TOOLS_CFLAGS)
libtools_la_LIBADD = libstacks.la libcore.la $(GLIB_LIBS) $(JANSSON_LIBS) $(DW_LIBS) \
	$(ZLIB_LIBS) $(ISAL_LIBS) $(ZSTD_LIBS) -liberty -lm
# libtool copes with two folders that have a file of one name, but remarks on it even when silent.
libtools_la_LINK = $(LINK) >/dev/null

include src/base/local.mk
include src/channel/local.mk
include src/stacks/local.mk
include src/target/sampler/local.mk
include src/common/local.mk
include src/target/local.mk
include src/collector/symbols/local.mk
include src/model/jitlog/local.mk
include src/model/profile/local.mk
include src/views/display/local.mk
include src/views/shared/local.mk
include src/views/report/local.mk
include src/views/annotate/local.mk
include src/views/assembly/local.mk
include src/views/diff/local.mk
include src/views/traces/local.mk
include src/views/export/local.mk
include src/views/html/local.mk
include src/collector/unwind/local.mk
include src/collector/waits/local.mk
include src/collector/local.mk
include src/cli/local.mk
include src/views/top/local.mk
include src/views/serve/local.mk
include src/bindings/lua/local.mk
include src/bindings/python/local.mk
include docs/local.mk
include examples/local.mk
include examples/pcre2/local.mk
include examples/vm/local.mk
include tests/local.mk
include src/install.mk

# Automake hands these goals to a second make, which would race with this one for any other goal.
delegated_goals = $(filter all check install,$(MAKECMDGOALS))
$(if $(and $(delegated_goals),$(word 2,$(MAKECMDGOALS))),.NOTPARALLEL):

if !WITH_CHECK
$(if $(filter check tests/%,$(MAKECMDGOALS)),$(error the tests need configure --with-check))
endif

dist-hook:
	chmod -R u+w '$(distdir)'
	find '$(distdir)' -name __pycache__ -prune -exec rm -r {} +

# `make tidy/src/base/ring.c` lints one file; scripts/lint does them all. The analyzer's budget for
# one function is a tenth of its default, which Check's macros would use up in every test.
# Without carets, clang does not count aloud the warnings that it hid in system headers.
# The analyzer ignores g_autofree and calls each use a leak, so GLib's allocators get other names.
GLIB_ALLOCATORS = g_malloc g_malloc0 g_malloc_n g_malloc0_n
tidy/%:
	clang-tidy --quiet $(top_srcdir)/$* -- $(DEFS) $(DEFAULT_INCLUDES) $(AM_CPPFLAGS) \
		$(TEST_CFLAGS) $(UNWIND_CFLAGS) $(LUA_CFLAGS) $(PCRE2_CFLAGS) -fno-caret-diagnostics \
		$$($(PKG_CONFIG) --cflags python3) \
		$(foreach name,$(GLIB_ALLOCATORS),-D$(name)=opaque_$(name)) \
		-Xclang -analyzer-config -Xclang max-nodes=22500
