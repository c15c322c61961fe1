libtools_la_SOURCES += \
	src/model/profile/arguments.c src/model/profile/arguments.h \
	src/model/profile/catalog.c src/model/profile/catalog.h \
	src/model/profile/code_traces.c src/model/profile/code_traces.h \
	src/model/profile/definitions.c src/model/profile/definitions.h \
	src/model/profile/emitter.c src/model/profile/emitter.h \
	src/model/profile/frame_roles.c src/model/profile/frame_roles.h \
	src/model/profile/heat.c src/model/profile/heat.h \
	src/model/profile/inlining.c src/model/profile/inlining.h \
	src/model/profile/lens.c src/model/profile/lens.h \
	src/model/profile/load.c src/model/profile/load.h \
	src/model/profile/load_definitions.c src/model/profile/load_definitions.h \
	src/model/profile/load_fields.h \
	src/model/profile/load_ops.c \
	src/model/profile/loader.h \
	src/model/profile/log_observer.h \
	src/model/profile/log_waits.c src/model/profile/log_waits.h \
	src/model/profile/log_writer.c src/model/profile/log_writer.h \
	src/model/profile/merge.c src/model/profile/merge.h \
	src/model/profile/notes.c src/model/profile/notes.h \
	src/model/profile/ops.c src/model/profile/ops.h \
	src/model/profile/profile.c src/model/profile/profile.h \
	src/model/profile/programs.c src/model/profile/programs.h \
	src/model/profile/restack.c src/model/profile/restack.h \
	src/model/profile/runs.h \
	src/model/profile/sample_addresses.c src/model/profile/sample_addresses.h \
	src/model/profile/sample_times.c src/model/profile/sample_times.h \
	src/model/profile/series.c src/model/profile/series.h \
	src/model/profile/snapshot.c src/model/profile/snapshot.h \
	src/model/profile/sweep.c src/model/profile/sweep.h \
	src/model/profile/tally.c src/model/profile/tally.h \
	src/model/profile/totals.c src/model/profile/totals.h \
	src/model/profile/waits.c src/model/profile/waits.h \
	src/model/profile/weighing.c src/model/profile/weighing.h \
	src/model/profile/window.c src/model/profile/window.h
