# Not in libtools, so that the tests need not link ncurses.
hotcharge_SOURCES += \
	src/top/frame.c src/top/frame.h \
	src/top/interactive.c src/top/interactive.h \
	src/top/ranking.c src/top/ranking.h \
	src/top/screen.c src/top/screen.h \
	src/top/source.c src/top/source.h \
	src/top/tracks.c src/top/tracks.h \
	src/top/watch.c src/top/watch.h
hotcharge_CFLAGS += $(CURSES_CFLAGS)
hotcharge_LDADD += $(CURSES_LIBS)
