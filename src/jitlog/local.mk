libtools_la_SOURCES += \
	src/jitlog/error.h \
	src/jitlog/format.h \
	src/jitlog/headroom.c src/jitlog/headroom.h \
	src/jitlog/input.c src/jitlog/input.h \
	src/jitlog/reader.c src/jitlog/reader.h \
	src/jitlog/unpacker.c src/jitlog/unpacker.h \
	src/jitlog/writer.c src/jitlog/writer.h
