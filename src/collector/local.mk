libtools_la_SOURCES += \
	src/collector/anonymous.c src/collector/anonymous.h \
	src/collector/attempts.c src/collector/attempts.h \
	src/collector/clock.h \
	src/collector/collector.c src/collector/collector.h \
	src/collector/descriptors.c src/collector/descriptors.h \
	src/collector/drain.c src/collector/drain.h \
	src/collector/exit_report.c src/collector/exit_report.h \
	src/collector/fetch_watch.c src/collector/fetch_watch.h \
	src/collector/fingerprints.c src/collector/fingerprints.h \
	src/collector/id_table.c src/collector/id_table.h \
	src/collector/log_files.c src/collector/log_files.h \
	src/collector/naming.c src/collector/naming.h \
	src/collector/output.c src/collector/output.h \
	src/collector/perf_map_file.c src/collector/perf_map_file.h \
	src/collector/perf_map_names.c src/collector/perf_map_names.h \
	src/collector/perf_map_ranges.c src/collector/perf_map_ranges.h \
	src/collector/procfs.c src/collector/procfs.h \
	src/collector/recorder.c src/collector/recorder.h \
	src/collector/sinks.c src/collector/sinks.h \
	src/collector/system_calls.c src/collector/system_calls.h \
	src/collector/tree.c src/collector/tree.h \
	src/collector/validate.c src/collector/validate.h \
	src/collector/viewers.c src/collector/viewers.h
