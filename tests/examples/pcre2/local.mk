check_PROGRAMS += tests/examples/pcre2/check
TESTS += tests/examples/pcre2/check
if WITH_PCRE2
tests_examples_pcre2_check_SOURCES = tests/examples/pcre2/policies.c
else
tests_examples_pcre2_check_SOURCES = tests/examples/pcre2/left_out.c
endif
tests_examples_pcre2_check_CFLAGS = $(TEST_CFLAGS)
tests_examples_pcre2_check_LDADD = $(TEST_LIBS)
