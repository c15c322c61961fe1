libtools_la_SOURCES += \
	src/report/calls.c src/report/calls.h \
	src/report/compiles.c src/report/compiles.h \
	src/report/groups.c src/report/groups.h \
	src/report/report.c src/report/report.h \
	src/report/report_json.c \
	src/report/tree.c src/report/tree.h
