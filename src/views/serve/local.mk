libtools_la_SOURCES += \
	src/views/serve/history.c src/views/serve/history.h \
	src/views/serve/listener.c src/views/serve/listener.h \
	src/views/serve/token.c src/views/serve/token.h

hotcharge_SOURCES += \
	src/cli/serve.c \
	src/views/serve/mhd.c src/views/serve/mhd.h \
	src/views/serve/replies.c src/views/serve/replies.h \
	src/views/serve/request.c src/views/serve/request.h \
	src/views/serve/server.c src/views/serve/server.h
hotcharge_CFLAGS += $(MHD_CFLAGS)
