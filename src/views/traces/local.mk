libtools_la_SOURCES += \
	src/views/traces/load.c \
	src/views/traces/notes.c src/views/traces/notes.h \
	src/views/traces/print.c src/views/traces/print.h \
	src/views/traces/print_json.c \
	src/views/traces/traces.c src/views/traces/traces.h
