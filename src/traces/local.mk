libtools_la_SOURCES += \
	src/traces/load.c \
	src/traces/notes.c src/traces/notes.h \
	src/traces/print.c src/traces/print.h \
	src/traces/print_json.c \
	src/traces/traces.c src/traces/traces.h
