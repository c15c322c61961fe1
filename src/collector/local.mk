libtools_la_SOURCES += \
	src/collector/naming/anonymous.c src/collector/naming/anonymous.h \
	src/collector/naming/attempts.c src/collector/naming/attempts.h \
	src/collector/system/clock.h \
	src/collector/collector.c src/collector/collector.h \
	src/collector/system/descriptors.c src/collector/system/descriptors.h \
	src/collector/sources/drain.c src/collector/sources/drain.h \
	src/collector/sinks/exit_report.c src/collector/sinks/exit_report.h \
	src/collector/fetch_watch.c src/collector/fetch_watch.h \
	src/collector/naming/fingerprints.c src/collector/naming/fingerprints.h \
	src/collector/naming/id_table.c src/collector/naming/id_table.h \
	src/collector/sinks/log_files.c src/collector/sinks/log_files.h \
	src/collector/naming/mappings.c src/collector/naming/mappings.h \
	src/collector/naming/naming.c src/collector/naming/naming.h \
	src/collector/system/output.c src/collector/system/output.h \
	src/collector/naming/perf_map_file.c src/collector/naming/perf_map_file.h \
	src/collector/naming/perf_map_names.c src/collector/naming/perf_map_names.h \
	src/collector/naming/perf_map_ranges.c src/collector/naming/perf_map_ranges.h \
	src/collector/system/stall.c src/collector/system/stall.h \
	src/collector/system/procfs.c src/collector/system/procfs.h \
	src/collector/sources/lane_watch.c src/collector/sources/lane_watch.h \
	src/collector/sources/losses.c src/collector/sources/losses.h \
	src/collector/sources/recorder.c src/collector/sources/recorder.h \
	src/collector/sinks/sinks.c src/collector/sinks/sinks.h \
	src/collector/naming/system_calls.c src/collector/naming/system_calls.h \
	src/collector/sources/tree.c src/collector/sources/tree.h \
	src/collector/sources/validate.c src/collector/sources/validate.h \
	src/collector/sinks/viewers.c src/collector/sinks/viewers.h
