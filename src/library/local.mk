lib_LTLIBRARIES += libhotcharge.la
libhotcharge_la_SOURCES = \
	src/library/alternate_stack.c src/library/alternate_stack.h \
	src/library/api_code.c \
	src/library/api_compile.c \
	src/library/api_guest.c \
	src/library/api_ledger.c \
	src/library/api_sampling.c src/library/api_sampling.h \
	src/library/delivery.c src/library/delivery.h \
	src/library/environment.c src/library/environment.h \
	src/library/forks.c src/library/forks.h \
	src/library/messages.c src/library/messages.h \
	src/library/native_names.c src/library/native_names.h \
	src/library/next.c src/library/next.h \
	src/library/other_actions.c src/library/other_actions.h \
	src/library/places.c src/library/places.h \
	src/library/session.c src/library/session.h \
	src/library/signal_choice.c src/library/signal_choice.h \
	src/library/spawn.c src/library/spawn.h \
	src/library/stack_bounds.c src/library/stack_bounds.h \
	src/library/standstill.c src/library/standstill.h \
	src/library/startup.c src/library/startup.h \
	src/library/threads.c src/library/threads.h \
	src/library/tight_stack.c src/library/tight_stack.h \
	src/library/waiting.c src/library/waiting.h \
	src/library/wrap_actions.c \
	src/library/wrap_confinement.c \
	src/library/wrap_exec.c \
	src/library/wrap_masks.c src/library/wrap_masks.h \
	src/library/wrap_mlockall.c src/library/wrap_mlockall.h \
	src/library/wrap_threads.c src/library/wrap_threads.h \
	src/library/wrap_waits.c
libhotcharge_la_CFLAGS = $(GUEST_CFLAGS)
libhotcharge_la_LIBADD = libsampler.la libcore.la $(PRIVATE_LIBS)
EXTRA_libhotcharge_la_DEPENDENCIES = $(srcdir)/src/library/exports.map
EXTRA_DIST += src/library/exports.map

# This is linked in and hidden, so that the host gets no library and no symbol but ours.
PRIVATE_LIBS = -l:libiberty.a

# -z now keeps the loader out of the handler; -z nodelete keeps the handler mapped.
# Sorting the sections puts what is HC_LARGE last.
libhotcharge_la_LDFLAGS = -version-info 1:0:0 \
	-Wl,--version-script=$(srcdir)/src/library/exports.map \
	-Wl,-z,now -Wl,-z,nodelete -Wl,--gc-sections -Wl,-Bsymbolic-functions -Wl,--sort-section=name
