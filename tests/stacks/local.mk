check_PROGRAMS += tests/stacks/check
TESTS += tests/stacks/check
tests_stacks_check_SOURCES = tests/stacks/assembly.c tests/stacks/chains.c tests/stacks/copies.c \
	tests/stacks/instructions.c tests/stacks/libraries.c tests/stacks/libunwind.c \
	tests/stacks/stacks.c tests/stacks/system_calls.c
tests_stacks_check_CFLAGS = $(TEST_CFLAGS)
tests_stacks_check_LDADD = $(TEST_LIBS)

CODE_TARGETS = tests/stacks/loader tests/stacks/first.so tests/stacks/other.so tests/stacks/throws \
	tests/stacks/frames tests/stacks/wrong tests/stacks/own-libunwind tests/stacks/own-libunwind-generic \
	tests/stacks/redirect.so tests/stacks/assembly tests/stacks/informer.o
EXTRA_tests_stacks_check_DEPENDENCIES = $(CODE_TARGETS)
CLEANFILES += $(CODE_TARGETS)
EXTRA_DIST += tests/stacks/targets/chain.c tests/stacks/targets/frames.c tests/stacks/targets/loader.c \
	tests/stacks/targets/own_libunwind.c tests/stacks/targets/plugin.c tests/stacks/targets/throws.cc \
	tests/stacks/targets/odd_libunwind.c tests/stacks/targets/pointers.c \
	tests/stacks/targets/informer.c tests/stacks/targets/informer.h \
	tests/stacks/targets/redirect.c tests/stacks/targets/wrong.c tests/stacks/targets/assembly.c

tests/stacks/assembly tests/stacks/loader tests/stacks/frames tests/stacks/wrong: \
		tests/stacks/%: tests/stacks/targets/%.c
	$(BUILD_TARGET) $<
# It has a walk of its own, without the build's flags: a static program can have no sanitizer.
tests/stacks/informer.o: tests/stacks/targets/informer.c src/base/pages.c $(libstacks_la_SOURCES) \
		tests/stacks/targets/informer.h
	$(BUILD_TARGET) -O0 -r $(AM_CPPFLAGS) $(UNWIND_CFLAGS) $(filter %.c,$^)
tests/stacks/first.so: tests/stacks/targets/plugin.c
	$(BUILD_TARGET) -shared -fPIC $<
tests/stacks/redirect.so: tests/stacks/targets/redirect.c
	$(BUILD_TARGET) -shared -fPIC $<
tests/stacks/other.so: tests/stacks/targets/plugin.c
	$(BUILD_TARGET) -shared -fPIC -Din_first=in_other -DFRAME_BYTES=2000 $<
tests/stacks/throws: tests/stacks/targets/throws.cc
	$(BUILD_TARGET) $< -lstdc++
tests/stacks/own-libunwind: tests/stacks/targets/own_libunwind.c
	$(BUILD_TARGET) -DUNW_LOCAL_ONLY $< $(UNWIND_CFLAGS) $(UNWIND_LIBS)
tests/stacks/own-libunwind-generic: tests/stacks/targets/own_libunwind.c
	$(BUILD_TARGET) $< $(UNWIND_CFLAGS) $(UNWIND_LIBS)
