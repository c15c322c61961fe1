libtools_la_SOURCES += \
	src/collector/unwind/module_copy.c src/collector/unwind/module_copy.h \
	src/collector/unwind/other_memory.c src/collector/unwind/other_memory.h
