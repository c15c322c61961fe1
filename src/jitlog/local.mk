libtools_la_SOURCES += src/jitlog/error.h src/jitlog/input.h
