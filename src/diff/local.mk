libtools_la_SOURCES += \
	src/diff/comparison.c src/diff/comparison.h \
	src/diff/noise.c src/diff/noise.h \
	src/diff/pairs.c src/diff/pairs.h \
	src/diff/print.c src/diff/print.h \
	src/diff/print_json.c \
	src/diff/system_time.c src/diff/system_time.h
