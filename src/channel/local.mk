libcore_la_SOURCES += src/channel/channel.c src/channel/channel.h src/channel/records.h
