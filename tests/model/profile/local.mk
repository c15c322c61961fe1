check_PROGRAMS += tests/model/profile/check
TESTS += tests/model/profile/check
tests_model_profile_check_SOURCES = \
	tests/model/profile/bad_logs.c \
	tests/model/profile/example.c tests/model/profile/example.h \
	tests/model/profile/round_trip.c \
	tests/model/profile/sweeps.c \
	tests/model/profile/totals.c \
	tests/model/profile/waits.c
tests_model_profile_check_CFLAGS = $(TEST_CFLAGS)
tests_model_profile_check_LDADD = $(TEST_LIBS)
