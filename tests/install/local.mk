check_PROGRAMS += tests/install/check
TESTS += tests/install/check
tests_install_check_SOURCES = tests/install/completion.c tests/install/exports.c \
	tests/install/prefix.c
tests_install_check_CFLAGS = $(TEST_CFLAGS)
tests_install_check_LDADD = $(TEST_LIBS)
EXTRA_DIST += tests/install/complete.sh tests/install/exports.txt tests/install/user.c
