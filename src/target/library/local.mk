lib_LTLIBRARIES += libhotcharge.la
libhotcharge_la_SOURCES = \
	src/target/library/alternate_stack.c src/target/library/alternate_stack.h \
	src/target/library/api_code.c \
	src/target/library/api_compile.c \
	src/target/library/api_guest.c \
	src/target/library/api_ledger.c \
	src/target/library/api_sampling.c src/target/library/api_sampling.h \
	src/target/library/delivery.c src/target/library/delivery.h \
	src/target/library/environment.c src/target/library/environment.h \
	src/target/library/forks.c src/target/library/forks.h \
	src/target/library/messages.c src/target/library/messages.h \
	src/target/library/native_names.c src/target/library/native_names.h \
	src/target/library/next.c src/target/library/next.h \
	src/target/library/other_actions.c src/target/library/other_actions.h \
	src/target/library/places.c src/target/library/places.h \
	src/target/library/session.c src/target/library/session.h \
	src/target/library/signal_choice.c src/target/library/signal_choice.h \
	src/target/library/spawn.c src/target/library/spawn.h \
	src/target/library/stack_bounds.c src/target/library/stack_bounds.h \
	src/target/library/standstill.c src/target/library/standstill.h \
	src/target/library/startup.c src/target/library/startup.h \
	src/target/library/threads.c src/target/library/threads.h \
	src/target/library/tight_stack.c src/target/library/tight_stack.h \
	src/target/library/waiting.c src/target/library/waiting.h \
	src/target/library/wrap_actions.c \
	src/target/library/wrap_confinement.c \
	src/target/library/wrap_exec.c \
	src/target/library/wrap_masks.c src/target/library/wrap_masks.h \
	src/target/library/wrap_mlockall.c src/target/library/wrap_mlockall.h \
	src/target/library/wrap_threads.c src/target/library/wrap_threads.h \
	src/target/library/wrap_waits.c
libhotcharge_la_CFLAGS = $(GUEST_CFLAGS)
libhotcharge_la_LIBADD = libsampler.la libcore.la $(PRIVATE_LIBS)
EXTRA_libhotcharge_la_DEPENDENCIES = $(srcdir)/src/target/library/exports.map
EXTRA_DIST += src/target/library/exports.map

# This is linked in and hidden, so that the host gets no library and no symbol but ours.
PRIVATE_LIBS = -l:libiberty.a

# -z now keeps the loader out of the handler; -z nodelete keeps the handler mapped.
# Sorting the sections puts what is HC_LARGE last.
libhotcharge_la_LDFLAGS = -version-info 1:0:0 \
	-Wl,--version-script=$(srcdir)/src/target/library/exports.map \
	-Wl,-z,now -Wl,-z,nodelete -Wl,--gc-sections -Wl,-Bsymbolic-functions -Wl,--sort-section=name
