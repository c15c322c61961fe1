check_PROGRAMS += tests/code/check
TESTS += tests/code/check
tests_code_check_SOURCES = tests/code/assembly.c tests/code/chains.c tests/code/instructions.c \
	tests/code/libraries.c tests/code/libunwind.c tests/code/stacks.c tests/code/system_calls.c \
	src/arch/instruction.c src/unwind/private_copy.c
tests_code_check_CFLAGS = $(TEST_CFLAGS) $(UNWIND_CFLAGS)
tests_code_check_LDADD = $(TEST_LIBS)

CODE_TARGETS = tests/code/loader tests/code/first.so tests/code/other.so tests/code/throws \
	tests/code/frames tests/code/wrong tests/code/own-libunwind tests/code/own-libunwind-generic \
	tests/code/redirect.so tests/code/assembly
EXTRA_tests_code_check_DEPENDENCIES = $(CODE_TARGETS)
CLEANFILES += $(CODE_TARGETS)
EXTRA_DIST += tests/code/targets/chain.c tests/code/targets/frames.c tests/code/targets/loader.c \
	tests/code/targets/own_libunwind.c tests/code/targets/plugin.c tests/code/targets/throws.cc \
	tests/code/targets/odd_libunwind.c tests/code/targets/pointers.c \
	tests/code/targets/redirect.c tests/code/targets/wrong.c tests/code/targets/assembly.c

tests/code/assembly tests/code/loader tests/code/frames tests/code/wrong: \
		tests/code/%: tests/code/targets/%.c
	$(BUILD_TARGET) $<
tests/code/first.so: tests/code/targets/plugin.c
	$(BUILD_TARGET) -shared -fPIC $<
tests/code/redirect.so: tests/code/targets/redirect.c
	$(BUILD_TARGET) -shared -fPIC $<
tests/code/other.so: tests/code/targets/plugin.c
	$(BUILD_TARGET) -shared -fPIC -Din_first=in_other -DFRAME_BYTES=2000 $<
tests/code/throws: tests/code/targets/throws.cc
	$(BUILD_TARGET) $< -lstdc++
tests/code/own-libunwind: tests/code/targets/own_libunwind.c
	$(BUILD_TARGET) -DUNW_LOCAL_ONLY $< $(UNWIND_CFLAGS) $(UNWIND_LIBS)
tests/code/own-libunwind-generic: tests/code/targets/own_libunwind.c
	$(BUILD_TARGET) $< $(UNWIND_CFLAGS) $(UNWIND_LIBS)
