libtools_la_SOURCES += \
	src/collector/symbols/attributes.h \
	src/collector/symbols/debug_file.c src/collector/symbols/debug_file.h \
	src/collector/symbols/debuginfod.c src/collector/symbols/debuginfod.h \
	src/collector/symbols/dwarf_cache.c src/collector/symbols/dwarf_cache.h \
	src/collector/symbols/dwarf_file.c src/collector/symbols/dwarf_file.h \
	src/collector/symbols/elf_file.c src/collector/symbols/elf_file.h \
	src/collector/symbols/go_image.c src/collector/symbols/go_image.h \
	src/collector/symbols/go_names.c src/collector/symbols/go_names.h \
	src/collector/symbols/guarded_demangle.c src/collector/symbols/guarded_demangle.h \
	src/collector/symbols/intervals.c src/collector/symbols/intervals.h \
	src/collector/symbols/languages.c src/collector/symbols/languages.h \
	src/collector/symbols/locate.c src/collector/symbols/locate.h \
	src/collector/symbols/lone_module.c src/collector/symbols/lone_module.h \
	src/collector/symbols/lookups.h \
	src/collector/symbols/machine_code.c src/collector/symbols/machine_code.h \
	src/collector/symbols/plain_dwarf.c src/collector/symbols/plain_dwarf.h \
	src/collector/symbols/python_builtins.c src/collector/symbols/python_builtins.h \
	src/collector/symbols/scoped_names.c src/collector/symbols/scoped_names.h \
	src/collector/symbols/source_map.c src/collector/symbols/source_map.h \
	src/collector/symbols/split_units.c src/collector/symbols/split_units.h \
	src/collector/symbols/symbol_table.c src/collector/symbols/symbol_table.h \
	src/collector/symbols/symbols.c src/collector/symbols/symbols.h \
	src/collector/symbols/unit_lines.c src/collector/symbols/unit_lines.h \
	src/collector/symbols/unit_list.c src/collector/symbols/unit_list.h
