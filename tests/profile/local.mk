check_PROGRAMS += tests/profile/check
TESTS += tests/profile/check
tests_profile_check_SOURCES = \
	tests/profile/bad_logs.c \
	tests/profile/example.c tests/profile/example.h \
	tests/profile/round_trip.c
tests_profile_check_CFLAGS = $(TEST_CFLAGS)
tests_profile_check_LDADD = $(TEST_LIBS)
