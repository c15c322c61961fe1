libtools_la_SOURCES += \
	src/views/comparison.c src/views/comparison.h \
	src/views/comparison_noise.c src/views/comparison_noise.h \
	src/views/comparison_pairs.c src/views/comparison_pairs.h \
	src/views/diff.c src/views/diff.h src/views/diff_json.c \
	src/views/annotation.c src/views/annotation.h \
	src/views/calls.c src/views/calls.h \
	src/views/compiles.c src/views/compiles.h \
	src/views/functions.c src/views/functions.h \
	src/views/groups.c src/views/groups.h \
	src/views/inlining.c src/views/inlining.h \
	src/views/json.c src/views/json.h \
	src/views/lines.c src/views/lines.h \
	src/views/names.c src/views/names.h \
	src/views/page.c src/views/page.h src/views/page_json.c \
	src/views/report.c src/views/report.h src/views/report_json.c \
	src/views/selection.c src/views/selection.h \
	src/views/source_file.c src/views/source_file.h \
	src/views/summary.c src/views/summary.h \
	src/views/table.c src/views/table.h \
	src/views/terminal.c src/views/terminal.h \
	src/views/text.c src/views/text.h \
	src/views/tree.c src/views/tree.h \
	src/views/warnings.c src/views/warnings.h
