# libsampler is all that runs in the signal handler, with src/base, src/channel and src/stacks.
noinst_LTLIBRARIES += libsampler.la
libsampler_la_SOURCES = \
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
libsampler_la_LIBADD = libstacks.la

# Fortified calls can end the process, and fortified headers define functions that we wrap.
GUEST_CFLAGS = $(AM_CFLAGS) -U_FORTIFY_SOURCE
