if WITH_GCCJIT
check_PROGRAMS += tests/vm/check
TESTS += tests/vm/check
endif
tests_vm_check_SOURCES = tests/vm/policies.c
tests_vm_check_CFLAGS = $(TEST_CFLAGS)
tests_vm_check_LDADD = $(TEST_LIBS)
