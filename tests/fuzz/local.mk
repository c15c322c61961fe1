# scripts/fuzz builds and runs these.
EXTRA_PROGRAMS = tests/fuzz/fuzz tests/fuzz/seed

all_but_main = $(filter-out %-main.$(OBJEXT),$(hotcharge_OBJECTS))

tests_fuzz_fuzz_SOURCES = tests/fuzz/binaries.c tests/fuzz/code.c tests/fuzz/fuzz.c \
	tests/fuzz/fuzz.h tests/fuzz/logs.c tests/fuzz/perf_records.c tests/fuzz/procfs.c \
	tests/fuzz/python.c tests/fuzz/text.c tests/fuzz/views.c src/target/session/warm_list.c
tests_fuzz_fuzz_CFLAGS = $(TEST_CFLAGS) $(MHD_CFLAGS)
tests_fuzz_fuzz_LDFLAGS = -fsanitize=fuzzer -Wl,--wrap=open,--wrap=fopen,--wrap=g_file_get_contents
tests_fuzz_fuzz_LDADD = $(all_but_main) libtools.la $(CURSES_LIBS)
EXTRA_tests_fuzz_fuzz_DEPENDENCIES = $(all_but_main)

tests_fuzz_seed_SOURCES = tests/fuzz/seed.c tests/model/profile/example.c
tests_fuzz_seed_CFLAGS = $(TEST_CFLAGS)
tests_fuzz_seed_LDADD = libtools.la $(CHECK_LIBS)
