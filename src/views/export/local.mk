libtools_la_SOURCES += \
	src/views/export/destination.c src/views/export/destination.h \
	src/views/export/even_samples.c src/views/export/even_samples.h \
	src/views/export/folded.c \
	src/views/export/formats.h \
	src/views/export/gzip.c src/views/export/gzip.h \
	src/views/export/numbering.c src/views/export/numbering.h \
	src/views/export/perf_script.c \
	src/views/export/pprof.c \
	src/views/export/protobuf.c src/views/export/protobuf.h \
	src/views/export/stacks.c src/views/export/stacks.h \
	src/views/export/warm.c
