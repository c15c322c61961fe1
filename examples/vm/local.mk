if WITH_GCCJIT
noinst_PROGRAMS += examples/vm/vm
endif
examples_vm_vm_SOURCES = examples/vm/main.c \
	examples/vm/bytecode.c examples/vm/bytecode.h \
	examples/vm/compiler.c examples/vm/compiler.h \
	examples/vm/gathering.c examples/vm/gathering.h \
	examples/vm/interpreter.c examples/vm/interpreter.h \
	examples/vm/policies.c examples/vm/policies.h examples/vm/triggers.c \
	examples/vm/queue.c examples/vm/queue.h \
	examples/vm/routines.c examples/vm/routines.h \
	examples/vm/workloads.c examples/vm/workloads.h
examples_vm_vm_CFLAGS = $(AM_CFLAGS) $(GLIB_CFLAGS)
examples_vm_vm_LDADD = libhotcharge.la $(GLIB_LIBS) -lgccjit
examples_vm_vm_LDFLAGS = -no-install
