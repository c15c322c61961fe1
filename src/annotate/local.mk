libtools_la_SOURCES += \
	src/annotate/annotation.c src/annotate/annotation.h \
	src/annotate/source_file.c src/annotate/source_file.h
