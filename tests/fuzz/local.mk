# scripts/fuzz builds and runs these.
EXTRA_PROGRAMS = tests/fuzz/logs tests/fuzz/seed

tests_fuzz_logs_SOURCES = tests/fuzz/logs.c
tests_fuzz_logs_CFLAGS = $(TOOLS_CFLAGS)
tests_fuzz_logs_LDFLAGS = -fsanitize=fuzzer
tests_fuzz_logs_LDADD = libtools.la

tests_fuzz_seed_SOURCES = tests/fuzz/seed.c tests/profile/example.c
tests_fuzz_seed_CFLAGS = $(TEST_CFLAGS)
tests_fuzz_seed_LDADD = libtools.la $(CHECK_LIBS)
