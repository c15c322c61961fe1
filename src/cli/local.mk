libtools_la_SOURCES += \
	src/cli/annotate.c \
	src/cli/attach.c \
	src/cli/attachable.c src/cli/attachable.h \
	src/cli/child.c src/cli/child.h \
	src/cli/collect.c \
	src/cli/commands.h \
	src/cli/ctl.c \
	src/cli/diff.c \
	src/cli/export.c \
	src/cli/failure.c src/cli/failure.h \
	src/cli/help.c src/cli/help.h \
	src/cli/lens_flags.c src/cli/lens_flags.h \
	src/cli/logs.c src/cli/logs.h \
	src/cli/options.c src/cli/options.h \
	src/cli/output_flag.c src/cli/output_flag.h \
	src/cli/preload.c src/cli/preload.h \
	src/cli/progress.c src/cli/progress.h \
	src/cli/remote.c src/cli/remote.h \
	src/cli/report.c \
	src/cli/run.c \
	src/cli/run_flags.c src/cli/run_flags.h \
	src/cli/selection.c src/cli/selection.h \
	src/cli/selection_flags.c src/cli/selection_flags.h \
	src/cli/traces.c \
	src/cli/usage.h \
	src/cli/values.c src/cli/values.h \
	src/cli/warm.c src/cli/warm.h

bin_PROGRAMS += hotcharge
hotcharge_SOURCES = src/cli/main.c src/cli/top.c src/cli/watched_process.c src/cli/watched_process.h
hotcharge_CFLAGS = $(TOOLS_CFLAGS)
hotcharge_LDADD = libtools.la
# HC_PROGRAM_MARKER, which keeps a preloaded library from profiling the profiler.
hotcharge_LDFLAGS = -Wl,--export-dynamic-symbol=hotcharge_is_the_profiler
