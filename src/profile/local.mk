libtools_la_SOURCES += \
	src/profile/arguments.c src/profile/arguments.h \
	src/profile/catalog.c src/profile/catalog.h \
	src/profile/code_traces.c src/profile/code_traces.h \
	src/profile/definitions.c src/profile/definitions.h \
	src/profile/emitter.c src/profile/emitter.h \
	src/profile/heat.c src/profile/heat.h \
	src/profile/load.c src/profile/load.h \
	src/profile/load_ops.c \
	src/profile/loader.h \
	src/profile/log_writer.c src/profile/log_writer.h \
	src/profile/merge.c src/profile/merge.h \
	src/profile/notes.c src/profile/notes.h \
	src/profile/ops.c src/profile/ops.h \
	src/profile/profile.c src/profile/profile.h \
	src/profile/sample_times.c src/profile/sample_times.h \
	src/profile/series.c src/profile/series.h \
	src/profile/snapshot.c src/profile/snapshot.h \
	src/profile/sweep.c src/profile/sweep.h \
	src/profile/tally.c src/profile/tally.h \
	src/profile/totals.c src/profile/totals.h \
	src/profile/window.c src/profile/window.h
