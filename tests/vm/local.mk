check_PROGRAMS += tests/vm/check
TESTS += tests/vm/check
if WITH_GCCJIT
tests_vm_check_SOURCES = tests/vm/policies.c
else
tests_vm_check_SOURCES = tests/vm/left_out.c
endif
tests_vm_check_CFLAGS = $(TEST_CFLAGS)
tests_vm_check_LDADD = $(TEST_LIBS)
