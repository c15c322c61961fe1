check_PROGRAMS += tests/examples/vm/check
TESTS += tests/examples/vm/check
if WITH_GCCJIT
tests_examples_vm_check_SOURCES = tests/examples/vm/policies.c
else
tests_examples_vm_check_SOURCES = tests/examples/vm/left_out.c
endif
tests_examples_vm_check_CFLAGS = $(TEST_CFLAGS)
tests_examples_vm_check_LDADD = $(TEST_LIBS)
