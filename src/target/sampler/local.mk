# libsampler is all that runs in the signal handler, with src/base and src/channel.
noinst_LTLIBRARIES += libsampler.la
libsampler_la_SOURCES = \
	src/stacks/arch/aarch64.h \
	src/stacks/arch/arch.h \
	src/stacks/arch/call_on_stack.c \
	src/stacks/arch/instruction.c src/stacks/arch/instruction.h \
	src/stacks/arch/x86_64.h \
	src/stacks/unwind/debug_frame.c src/stacks/unwind/debug_frame.h \
	src/stacks/unwind/dry_run.c src/stacks/unwind/dry_run.h \
	src/stacks/unwind/failure.h \
	src/stacks/unwind/file_sections.c src/stacks/unwind/file_sections.h \
	src/stacks/unwind/guess.c src/stacks/unwind/guess.h \
	src/stacks/unwind/infer.c src/stacks/unwind/infer.h \
	src/stacks/unwind/learn.c src/stacks/unwind/learn.h \
	src/stacks/unwind/private_copy.c src/stacks/unwind/private_copy.h \
	src/stacks/unwind/private_libunwind.c src/stacks/unwind/private_libunwind.h \
	src/stacks/unwind/made_up_thread.c src/stacks/unwind/made_up_thread.h \
	src/stacks/unwind/module.c src/stacks/unwind/module.h \
	src/stacks/unwind/row.h \
	src/stacks/unwind/rule.h \
	src/stacks/unwind/rule_cache.h \
	src/stacks/unwind/signing.c src/stacks/unwind/signing.h \
	src/stacks/unwind/symbol_range.c src/stacks/unwind/symbol_range.h \
	src/stacks/unwind/walk.c src/stacks/unwind/walk.h \
	src/stacks/unwind/walker.h \
	src/target/sampler/books.c src/target/sampler/books.h \
	src/target/sampler/clock.c src/target/sampler/clock.h \
	src/target/sampler/compiled.c src/target/sampler/compiled.h \
	src/target/sampler/feed.c src/target/sampler/feed.h \
	src/target/sampler/guest.c src/target/sampler/guest.h \
	src/target/sampler/handler.c src/target/sampler/handler.h \
	src/target/sampler/host_signal.c src/target/sampler/host_signal.h \
	src/target/sampler/libc.h \
	src/target/sampler/objects.c src/target/sampler/objects.h \
	src/target/sampler/perf_event.c src/target/sampler/perf_event.h \
	src/target/sampler/restart.c src/target/sampler/restart.h \
	src/target/sampler/sample.c src/target/sampler/sample.h \
	src/target/sampler/thread.c src/target/sampler/thread.h \
	src/target/sampler/triggers.c src/target/sampler/triggers.h
libsampler_la_CFLAGS = $(GUEST_CFLAGS) $(UNWIND_CFLAGS)

# Fortified calls can end the process, and fortified headers define functions that we wrap.
GUEST_CFLAGS = $(AM_CFLAGS) -U_FORTIFY_SOURCE
