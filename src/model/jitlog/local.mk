libtools_la_SOURCES += \
	src/model/jitlog/error.h \
	src/model/jitlog/format.h \
	src/model/jitlog/headroom.c src/model/jitlog/headroom.h \
	src/model/jitlog/input.c src/model/jitlog/input.h \
	src/model/jitlog/reader.c src/model/jitlog/reader.h \
	src/model/jitlog/unpacker.c src/model/jitlog/unpacker.h \
	src/model/jitlog/writer.c src/model/jitlog/writer.h
