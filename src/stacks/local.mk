# libstacks is the walk, which the library and the program both link.
noinst_LTLIBRARIES += libstacks.la
libstacks_la_SOURCES = \
	src/stacks/arch/aarch64.h \
	src/stacks/arch/arch.h \
	src/stacks/arch/call_on_stack.c \
	src/stacks/arch/instruction.c src/stacks/arch/instruction.h \
	src/stacks/arch/x86_64.h \
	src/stacks/python/chain.c src/stacks/python/chain.h \
	src/stacks/python/code.c src/stacks/python/code.h \
	src/stacks/python/frame_stack.c src/stacks/python/frame_stack.h \
	src/stacks/python/interpreter.c src/stacks/python/interpreter.h \
	src/stacks/python/layout.c src/stacks/python/layout.h \
	src/stacks/python/line_table.c src/stacks/python/line_table.h \
	src/stacks/python/mixed_stack.c src/stacks/python/mixed_stack.h \
	src/stacks/python/reader.h \
	src/stacks/python/text.c src/stacks/python/text.h \
	src/stacks/python/unknown.h \
	src/stacks/unwind/debug_frame.c src/stacks/unwind/debug_frame.h \
	src/stacks/unwind/dry_run.c src/stacks/unwind/dry_run.h \
	src/stacks/unwind/exports.c src/stacks/unwind/exports.h \
	src/stacks/unwind/failure.h \
	src/stacks/unwind/file_sections.c src/stacks/unwind/file_sections.h \
	src/stacks/unwind/gnu_hash.h \
	src/stacks/unwind/go_rules.c src/stacks/unwind/go_rules.h \
	src/stacks/unwind/go_table.c src/stacks/unwind/go_table.h \
	src/stacks/unwind/guess.c src/stacks/unwind/guess.h \
	src/stacks/unwind/infer.c src/stacks/unwind/infer.h \
	src/stacks/unwind/learn.c src/stacks/unwind/learn.h \
	src/stacks/unwind/private_copy.c src/stacks/unwind/private_copy.h \
	src/stacks/unwind/private_libunwind.c src/stacks/unwind/private_libunwind.h \
	src/stacks/unwind/made_up_thread.c src/stacks/unwind/made_up_thread.h \
	src/stacks/unwind/memory.h \
	src/stacks/unwind/module.c src/stacks/unwind/module.h \
	src/stacks/unwind/own_memory.c src/stacks/unwind/own_memory.h \
	src/stacks/unwind/row.h \
	src/stacks/unwind/rule.h \
	src/stacks/unwind/rule_cache.h \
	src/stacks/unwind/signing.c src/stacks/unwind/signing.h \
	src/stacks/unwind/symbol_range.c src/stacks/unwind/symbol_range.h \
	src/stacks/unwind/walk.c src/stacks/unwind/walk.h \
	src/stacks/unwind/walker.h
libstacks_la_CFLAGS = $(LIBRARY_CFLAGS) $(UNWIND_CFLAGS)
