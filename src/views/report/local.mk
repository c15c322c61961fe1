libtools_la_SOURCES += \
	src/views/report/calls.c src/views/report/calls.h \
	src/views/report/compiles.c src/views/report/compiles.h \
	src/views/report/groups.c src/views/report/groups.h \
	src/views/report/processes.c src/views/report/processes.h \
	src/views/report/report.c src/views/report/report.h \
	src/views/report/report_json.c \
	src/views/report/tree.c src/views/report/tree.h \
	src/views/report/waits.c src/views/report/waits.h
