libtools_la_SOURCES += \
	src/views/cells.c src/views/cells.h \
	src/views/functions.c src/views/functions.h \
	src/views/inlining.c src/views/inlining.h \
	src/views/lines.c src/views/lines.h \
	src/views/modules.c src/views/modules.h \
	src/views/names.c src/views/names.h \
	src/views/page.c src/views/page.h \
	src/views/page_json.c src/views/page_json.h \
	src/views/selection.c src/views/selection.h \
	src/views/summary.c src/views/summary.h \
	src/views/warnings.c src/views/warnings.h
