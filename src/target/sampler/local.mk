# libsampler is all that runs in the signal handler, with src/base, src/channel and src/stacks.
noinst_LTLIBRARIES += libsampler.la
libsampler_la_SOURCES = \
	src/target/base/assertions.c src/target/base/assertions.h \
	src/target/base/compiled.c src/target/base/compiled.h \
	src/target/base/libc.c src/target/base/libc.h \
	src/target/base/objects.c src/target/base/objects.h \
	src/target/base/own_maps.c src/target/base/own_maps.h \
	src/target/base/recordings.c src/target/base/recordings.h \
	src/target/base/sender.c src/target/base/sender.h \
	src/target/clock/clock.c src/target/clock/clock.h \
	src/target/clock/perf_event.c src/target/clock/perf_event.h \
	src/target/triggers/cold.c src/target/triggers/cold.h \
	src/target/triggers/own_ledger.c src/target/triggers/own_ledger.h \
	src/target/triggers/own_time.c src/target/triggers/own_time.h \
	src/target/triggers/scripts.c src/target/triggers/scripts.h \
	src/target/triggers/triggers.c src/target/triggers/triggers.h \
	src/target/sampler/compiler_time.c src/target/sampler/compiler_time.h \
	src/target/triggers/warm.c src/target/triggers/warm.h \
	src/target/sampler/guest.c src/target/sampler/guest.h \
	src/target/sampler/handler.c src/target/sampler/handler.h \
	src/target/sampler/host_signal.c src/target/sampler/host_signal.h \
	src/target/sampler/invitation.h \
	src/target/sampler/python.c src/target/sampler/python.h \
	src/target/sampler/restart.c src/target/sampler/restart.h \
	src/target/sampler/sample.c src/target/sampler/sample.h \
	src/target/sampler/thread.c src/target/sampler/thread.h
# A sample calls dozens of tiny functions in other files, and each call is slow when cold.
libsampler_la_CFLAGS = $(LIBRARY_CFLAGS) $(UNWIND_CFLAGS) -flto
libsampler_la_LIBADD = libstacks.la

# Fortified calls can end the process, and fortified headers define functions that we wrap.
LIBRARY_CFLAGS = $(AM_CFLAGS) -U_FORTIFY_SOURCE
