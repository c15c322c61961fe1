libtools_la_SOURCES += \
	src/views/annotate/listings.c src/views/annotate/listings.h \
	src/views/annotate/print.c src/views/annotate/print.h \
	src/views/annotate/source_file.c src/views/annotate/source_file.h
