libcore_la_SOURCES += \
	src/core/frame.h src/core/futex.h src/core/readable.h \
	src/core/ledger.c src/core/ledger.h \
	src/core/pages.c src/core/pages.h \
	src/core/ring.c src/core/ring.h \
	src/core/settings.c src/core/settings.h
