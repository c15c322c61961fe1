libtools_la_SOURCES += src/views/report.h src/views/text.c src/views/text.h
