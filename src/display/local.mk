libtools_la_SOURCES += \
	src/display/function_name.c src/display/function_name.h \
	src/display/json.c src/display/json.h \
	src/display/table.c src/display/table.h \
	src/display/terminal.c src/display/terminal.h \
	src/display/text.c src/display/text.h \
	src/display/warning_list.c src/display/warning_list.h
