libcore_la_SOURCES += \
	src/channel/channel.h \
	src/channel/execs.h \
	src/channel/panel.c src/channel/panel.h \
	src/channel/records.h
