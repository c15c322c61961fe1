check_PROGRAMS += tests/simulator/check tests/simulator/table
TESTS += tests/simulator/check
SIMULATOR = tests/simulator/programs.c tests/simulator/programs.h \
	tests/simulator/simulation.c tests/simulator/simulation.h

tests_simulator_check_SOURCES = $(SIMULATOR) tests/simulator/payback.c
tests_simulator_check_CFLAGS = $(TEST_CFLAGS)
tests_simulator_check_LDADD = $(TEST_LIBS)

tests_simulator_table_SOURCES = $(SIMULATOR) tests/simulator/table.c
tests_simulator_table_CFLAGS = $(TEST_CFLAGS)
tests_simulator_table_LDADD = libtools.la -lm
