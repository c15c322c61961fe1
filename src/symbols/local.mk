libtools_la_SOURCES += src/symbols/demangle.c src/symbols/demangle.h src/symbols/symbols.h
