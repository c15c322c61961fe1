libcore_la_SOURCES += \
	src/base/frame.h src/base/futex.h src/base/readable.h \
	src/base/ledger.c src/base/ledger.h \
	src/base/pages.c src/base/pages.h \
	src/base/ring.c src/base/ring.h \
	src/base/settings.c src/base/settings.h
