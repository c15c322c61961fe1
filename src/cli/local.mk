libtools_la_SOURCES += src/cli/commands.h src/cli/options.c src/cli/options.h
libtools_la_SOURCES += src/cli/logs.c src/cli/logs.h src/cli/values.c src/cli/values.h

bin_PROGRAMS += hotcharge
hotcharge_SOURCES = src/cli/main.c src/cli/annotate.c src/cli/report.c
hotcharge_SOURCES += src/cli/traces.c
hotcharge_SOURCES += src/cli/export.c
hotcharge_CFLAGS = $(TOOLS_CFLAGS)
hotcharge_LDADD = libtools.la
# HC_PROGRAM_MARKER, which keeps a preloaded library from profiling the profiler.
hotcharge_LDFLAGS = -Wl,--export-dynamic-symbol=hotcharge_is_the_profiler

libtools_la_SOURCES += src/cli/remote.c src/cli/remote.h
hotcharge_SOURCES += src/cli/ctl.c
hotcharge_SOURCES += src/cli/diff.c
