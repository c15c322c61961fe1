check_PROGRAMS += tests/library/check
TESTS += tests/library/check
tests_library_check_SOURCES = tests/support/target.h \
	tests/library/host.c tests/library/host.h \
	tests/library/targets.c tests/library/targets.h \
	tests/library/codes.c \
	tests/library/compiles.c \
	tests/library/deliveries.c \
	tests/library/guest_frames.c \
	tests/library/ledger.c \
	tests/library/model.c \
	tests/library/native_names.c \
	tests/library/profiles.c \
	tests/library/sampling.c \
	tests/library/settings.c \
	tests/library/tiers.c \
	tests/library/triggers.c
tests_library_check_CFLAGS = $(TEST_CFLAGS)
tests_library_check_LDADD = libhotcharge.la $(TEST_LIBS)
tests_library_check_LDFLAGS = -no-install

# The tests compile these themselves, so that the build's flags cannot give them frame pointers.
EXTRA_DIST += tests/library/targets/hottest.c tests/library/targets/jit.c \
	tests/library/targets/late_load.c \
	tests/library/targets/phases.c tests/library/targets/plugin.cc \
	tests/library/targets/setting.c tests/library/targets/workloads.c
