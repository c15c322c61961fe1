# Not in libtools, so that the tests need not link ncurses.
hotcharge_SOURCES += \
	src/top/backlog.c src/top/backlog.h \
	src/top/browser.c src/top/browser.h \
	src/top/canvas.c src/top/canvas.h \
	src/top/frame.c src/top/frame.h \
	src/top/heat_table.c src/top/heat_table.h \
	src/top/interactive.c src/top/interactive.h \
	src/top/panels.c src/top/panels.h \
	src/top/plain.c src/top/plain.h \
	src/top/ranking.c src/top/ranking.h \
	src/top/screen.c src/top/screen.h \
	src/top/tail.c src/top/tail.h \
	src/top/tracks.c src/top/tracks.h \
	src/top/watch.c src/top/watch.h
hotcharge_CFLAGS += $(CURSES_CFLAGS)
hotcharge_LDADD += $(CURSES_LIBS)
