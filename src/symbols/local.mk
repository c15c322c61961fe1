libtools_la_SOURCES += \
	src/symbols/attributes.h \
	src/symbols/debug_file.c src/symbols/debug_file.h \
	src/symbols/debuginfod.c src/symbols/debuginfod.h \
	src/symbols/elf_file.c src/symbols/elf_file.h \
	src/symbols/guarded_demangle.c src/symbols/guarded_demangle.h \
	src/symbols/intervals.c src/symbols/intervals.h \
	src/symbols/languages.c src/symbols/languages.h \
	src/symbols/locate.c src/symbols/locate.h \
	src/symbols/lone_module.c src/symbols/lone_module.h \
	src/symbols/plain_dwarf.c src/symbols/plain_dwarf.h \
	src/symbols/scoped_names.c src/symbols/scoped_names.h \
	src/symbols/source_map.c src/symbols/source_map.h \
	src/symbols/split_units.c src/symbols/split_units.h \
	src/symbols/symbol_table.c src/symbols/symbol_table.h \
	src/symbols/symbols.c src/symbols/symbols.h
