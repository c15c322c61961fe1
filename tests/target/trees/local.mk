check_PROGRAMS += tests/target/trees/check
TESTS += tests/target/trees/check
tests_target_trees_check_SOURCES = tests/target/trees/harness.h \
	tests/target/trees/confinement.c \
	tests/target/trees/endings.c \
	tests/target/trees/families.c \
	tests/target/trees/harm.c
tests_target_trees_check_CFLAGS = $(TEST_CFLAGS)
tests_target_trees_check_LDADD = $(TEST_LIBS)
EXTRA_tests_target_trees_check_DEPENDENCIES = tests/target/trees/host tests/target/trees/fork-guard

check_PROGRAMS += tests/target/trees/fork-guard
tests_target_trees_fork_guard_SOURCES = tests/target/trees/fork_guard.c
tests_target_trees_fork_guard_CFLAGS = $(TEST_CFLAGS) -pthread

# Built without the build's flags, as sanitizers cannot live under these cases' limits.
TREES_HOST_FILES = tests/target/trees/target/cases.h \
	tests/target/trees/target/confinement.c \
	tests/target/trees/target/endings.c \
	tests/target/trees/target/families.c \
	tests/target/trees/target/locked_memory.c \
	tests/target/trees/target/main.c
EXTRA_DIST += $(TREES_HOST_FILES)
CLEANFILES += tests/target/trees/host
tests/target/trees/host: $(TREES_HOST_FILES) tests/support/seccomp.h tests/support/target.h
	$(AM_V_CCLD)$(MKDIR_P) tests/target/trees && $(CC) $(AM_CPPFLAGS) -I$(srcdir)/tests $(WARNING_FLAGS) \
		-O1 -g -pthread -o $@ $(srcdir)/tests/target/trees/target/*.c
