libtools_la_SOURCES += \
	src/views/diff/comparison.c src/views/diff/comparison.h \
	src/views/diff/noise.c src/views/diff/noise.h \
	src/views/diff/pairs.c src/views/diff/pairs.h \
	src/views/diff/paths.c src/views/diff/paths.h \
	src/views/diff/print.c src/views/diff/print.h \
	src/views/diff/print_html.c \
	src/views/diff/print_json.c \
	src/views/diff/system_time.c src/views/diff/system_time.h
