libtools_la_SOURCES += \
	src/views/display/function_name.c src/views/display/function_name.h \
	src/views/display/json.c src/views/display/json.h \
	src/views/display/table.c src/views/display/table.h \
	src/views/display/terminal.c src/views/display/terminal.h \
	src/views/display/text.c src/views/display/text.h \
	src/views/display/warning_list.c src/views/display/warning_list.h
