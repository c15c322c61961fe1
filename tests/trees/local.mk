check_PROGRAMS += tests/trees/check
TESTS += tests/trees/check
tests_trees_check_SOURCES = tests/trees/harness.h \
	tests/trees/confinement.c \
	tests/trees/endings.c \
	tests/trees/families.c \
	tests/trees/harm.c
tests_trees_check_CFLAGS = $(TEST_CFLAGS)
tests_trees_check_LDADD = $(TEST_LIBS)
EXTRA_tests_trees_check_DEPENDENCIES = tests/trees/host tests/trees/fork-guard

check_PROGRAMS += tests/trees/fork-guard
tests_trees_fork_guard_SOURCES = tests/trees/fork_guard.c
tests_trees_fork_guard_CFLAGS = $(TEST_CFLAGS) -pthread

# Built without the build's flags, as sanitizers cannot live under these cases' limits.
TREES_HOST_FILES = tests/trees/target/cases.h \
	tests/trees/target/confinement.c \
	tests/trees/target/endings.c \
	tests/trees/target/families.c \
	tests/trees/target/locked_memory.c \
	tests/trees/target/main.c
EXTRA_DIST += $(TREES_HOST_FILES)
CLEANFILES += tests/trees/host
tests/trees/host: $(TREES_HOST_FILES) tests/support/seccomp.h tests/support/target.h
	$(AM_V_CCLD)$(MKDIR_P) tests/trees && $(CC) $(AM_CPPFLAGS) -I$(srcdir)/tests $(WARNING_FLAGS) \
		-O1 -g -pthread -o $@ $(srcdir)/tests/trees/target/*.c
