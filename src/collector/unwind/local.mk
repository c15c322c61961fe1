libtools_la_SOURCES += \
	src/collector/unwind/go_chain.c src/collector/unwind/go_chain.h \
	src/collector/unwind/live_bytes.c src/collector/unwind/live_bytes.h \
	src/collector/unwind/other_code.c src/collector/unwind/other_code.h \
	src/collector/unwind/other_module.c src/collector/unwind/other_module.h \
	src/collector/unwind/other_python.c src/collector/unwind/other_python.h \
	src/collector/unwind/sleeping_walk.c src/collector/unwind/sleeping_walk.h \
	src/collector/unwind/module_copy.c src/collector/unwind/module_copy.h \
	src/collector/unwind/other_memory.c src/collector/unwind/other_memory.h
