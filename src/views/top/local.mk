# Not in libtools, so that the tests need not link ncurses.
hotcharge_SOURCES += \
	src/views/top/backlog.c src/views/top/backlog.h \
	src/views/top/browser.c src/views/top/browser.h \
	src/views/top/canvas.c src/views/top/canvas.h \
	src/views/top/frame.c src/views/top/frame.h \
	src/views/top/heat_table.c src/views/top/heat_table.h \
	src/views/top/interactive.c src/views/top/interactive.h \
	src/views/top/panels.c src/views/top/panels.h \
	src/views/top/plain.c src/views/top/plain.h \
	src/views/top/ranking.c src/views/top/ranking.h \
	src/views/top/screen.c src/views/top/screen.h \
	src/views/top/tail.c src/views/top/tail.h \
	src/views/top/tracks.c src/views/top/tracks.h \
	src/views/top/watch.c src/views/top/watch.h
hotcharge_CFLAGS += $(CURSES_CFLAGS)
hotcharge_LDADD += $(CURSES_LIBS)
