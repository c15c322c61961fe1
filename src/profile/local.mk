libtools_la_SOURCES += \
	src/profile/arguments.c src/profile/arguments.h \
	src/profile/code_traces.c src/profile/code_traces.h \
	src/profile/emitter.c src/profile/emitter.h \
	src/profile/load.c src/profile/load.h \
	src/profile/load_ops.c \
	src/profile/loader.h \
	src/profile/log_writer.c src/profile/log_writer.h \
	src/profile/merge.c src/profile/merge.h \
	src/profile/ops.c src/profile/ops.h \
	src/profile/profile.c src/profile/profile.h \
	src/profile/snapshot.c src/profile/snapshot.h \
	src/profile/tally.c src/profile/tally.h
