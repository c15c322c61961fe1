libtools_la_SOURCES += \
	src/collector/anonymous.c src/collector/anonymous.h \
	src/collector/attempts.c src/collector/attempts.h \
	src/collector/collector.c src/collector/collector.h \
	src/collector/descriptors.c src/collector/descriptors.h \
	src/collector/drain.c src/collector/drain.h \
	src/collector/heat.c src/collector/heat.h \
	src/collector/map_file.c src/collector/map_file.h \
	src/collector/map_names.c src/collector/map_names.h \
	src/collector/map_ranges.c src/collector/map_ranges.h \
	src/collector/naming.c src/collector/naming.h \
	src/collector/output.c src/collector/output.h \
	src/collector/recorder.c src/collector/recorder.h \
	src/collector/sources.c src/collector/sources.h \
	src/collector/tree.c src/collector/tree.h \
	src/collector/usage.c src/collector/usage.h \
	src/collector/validate.c src/collector/validate.h \
	src/collector/viewers.c src/collector/viewers.h
