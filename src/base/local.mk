libcore_la_SOURCES += \
	src/base/frame.h src/base/futex.h src/base/halving.h src/base/readable.h \
	src/base/heap.c src/base/heap.h \
	src/base/hot_lines.c src/base/hot_lines.h \
	src/base/lazy_table.c src/base/lazy_table.h \
	src/base/hash.h \
	src/base/ledger.c src/base/ledger.h \
	src/base/pages.c src/base/pages.h \
	src/base/payback.c src/base/payback.h \
	src/base/prefetch.h \
	src/base/ring.c src/base/ring.h \
	src/base/settings.c src/base/settings.h
