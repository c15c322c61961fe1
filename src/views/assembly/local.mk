libtools_la_SOURCES += \
	src/views/assembly/capstone.c src/views/assembly/capstone.h \
	src/views/assembly/compile_finder.c src/views/assembly/compile_finder.h \
	src/views/assembly/decoder.c src/views/assembly/decoder.h \
	src/views/assembly/disassembly.c src/views/assembly/disassembly.h \
	src/views/assembly/imports.c src/views/assembly/imports.h \
	src/views/assembly/instructions.c src/views/assembly/instructions.h \
	src/views/assembly/print.c src/views/assembly/print.h \
	src/views/assembly/print_json.c \
	src/views/assembly/same_binary.c src/views/assembly/same_binary.h \
	src/views/assembly/sampled_code.c src/views/assembly/sampled_code.h
