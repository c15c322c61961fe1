libtools_la_SOURCES += \
	src/annotate/listings.c src/annotate/listings.h \
	src/annotate/print.c src/annotate/print.h \
	src/annotate/source_file.c src/annotate/source_file.h
