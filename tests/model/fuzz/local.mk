# scripts/fuzz builds and runs these.
EXTRA_PROGRAMS = tests/model/fuzz/logs tests/model/fuzz/seed

tests_model_fuzz_logs_SOURCES = tests/model/fuzz/logs.c
tests_model_fuzz_logs_CFLAGS = $(TOOLS_CFLAGS)
tests_model_fuzz_logs_LDFLAGS = -fsanitize=fuzzer
tests_model_fuzz_logs_LDADD = libtools.la

tests_model_fuzz_seed_SOURCES = tests/model/fuzz/seed.c tests/model/profile/example.c
tests_model_fuzz_seed_CFLAGS = $(TEST_CFLAGS)
tests_model_fuzz_seed_LDADD = libtools.la $(CHECK_LIBS)
