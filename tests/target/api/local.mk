check_PROGRAMS += tests/target/api/check
TESTS += tests/target/api/check
tests_target_api_check_SOURCES = tests/support/target.h \
	tests/target/api/host.c tests/target/api/host.h \
	tests/target/api/targets.c tests/target/api/targets.h \
	tests/target/api/codes.c \
	tests/target/api/cold.c \
	tests/target/api/compiler_time.c \
	tests/target/api/compiles.c \
	tests/target/api/deliveries.c \
	tests/target/api/guest_frames.c \
	tests/target/api/ledger.c \
	tests/target/api/model.c \
	tests/target/api/native_names.c \
	tests/target/api/profiles.c \
	tests/target/api/recordings.c \
	tests/target/api/sampling.c \
	tests/target/api/settings.c \
	tests/target/api/payback.c \
	tests/target/api/tiers.c \
	tests/target/api/triggers.c \
	tests/target/api/warm_start.c
tests_target_api_check_CFLAGS = $(TEST_CFLAGS)
tests_target_api_check_LDADD = libhotcharge.la $(TEST_LIBS)
tests_target_api_check_LDFLAGS = -no-install

# The tests compile these themselves, so that the build's flags cannot give them frame pointers.
EXTRA_DIST += tests/target/api/targets/compiler.c \
	tests/target/api/targets/hottest.c tests/target/api/targets/jit.c \
	tests/target/api/targets/late_load.c tests/target/api/targets/outlasting.c \
	tests/target/api/targets/phases.c tests/target/api/targets/plugin.cc \
	tests/target/api/targets/setting.c tests/target/api/targets/warm.c tests/target/api/targets/workloads.c
