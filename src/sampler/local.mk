# libsampler is all that runs in the signal handler, with src/core and src/channel.
noinst_LTLIBRARIES += libsampler.la
libsampler_la_SOURCES = \
	src/arch/aarch64.h \
	src/arch/arch.h \
	src/arch/call_on_stack.c \
	src/arch/instruction.c src/arch/instruction.h \
	src/arch/x86_64.h \
	src/unwind/debug_frame.c src/unwind/debug_frame.h \
	src/unwind/dry_run.c src/unwind/dry_run.h \
	src/unwind/failure.h \
	src/unwind/file_sections.c src/unwind/file_sections.h \
	src/unwind/guess.c src/unwind/guess.h \
	src/unwind/infer.c src/unwind/infer.h \
	src/unwind/learn.c src/unwind/learn.h \
	src/unwind/private_copy.c src/unwind/private_copy.h \
	src/unwind/private_libunwind.c src/unwind/private_libunwind.h \
	src/unwind/made_up_thread.c src/unwind/made_up_thread.h \
	src/unwind/module.c src/unwind/module.h \
	src/unwind/row.h \
	src/unwind/rule.h \
	src/unwind/rule_cache.h \
	src/unwind/signing.c src/unwind/signing.h \
	src/unwind/symbol_range.c src/unwind/symbol_range.h \
	src/unwind/walk.c src/unwind/walk.h \
	src/unwind/walker.h \
	src/sampler/books.c src/sampler/books.h \
	src/sampler/clock.c src/sampler/clock.h \
	src/sampler/compiled.c src/sampler/compiled.h \
	src/sampler/feed.c src/sampler/feed.h \
	src/sampler/guest.c src/sampler/guest.h \
	src/sampler/handler.c src/sampler/handler.h \
	src/sampler/host_signal.c src/sampler/host_signal.h \
	src/sampler/libc.h \
	src/sampler/objects.c src/sampler/objects.h \
	src/sampler/perf_event.c src/sampler/perf_event.h \
	src/sampler/restart.c src/sampler/restart.h \
	src/sampler/sample.c src/sampler/sample.h \
	src/sampler/thread.c src/sampler/thread.h \
	src/sampler/triggers.c src/sampler/triggers.h
libsampler_la_CFLAGS = $(GUEST_CFLAGS) $(UNWIND_CFLAGS)

# Fortified calls can end the process, and fortified headers define functions that we wrap.
GUEST_CFLAGS = $(AM_CFLAGS) -U_FORTIFY_SOURCE
