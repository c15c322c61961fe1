lib_LTLIBRARIES += libhotcharge.la
libhotcharge_la_SOURCES = \
	src/target/common/messages.c src/target/common/messages.h \
	src/target/common/next.c src/target/common/next.h \
	src/target/common/waiting.c src/target/common/waiting.h \
	src/target/signals/alternate_stack.c src/target/signals/alternate_stack.h \
	src/target/signals/other_actions.c src/target/signals/other_actions.h \
	src/target/signals/signal_choice.c src/target/signals/signal_choice.h \
	src/target/signals/tight_stack.c src/target/signals/tight_stack.h \
	src/target/threads/create.c src/target/threads/create.h \
	src/target/threads/freeze.c src/target/threads/freeze.h \
	src/target/threads/registry.c src/target/threads/registry.h \
	src/target/threads/stack_bounds.c src/target/threads/stack_bounds.h \
	src/target/threads/strangers.c src/target/threads/strangers.h \
	src/target/session/delivery.c src/target/session/delivery.h \
	src/target/session/environment.c src/target/session/environment.h \
	src/target/session/forks.c src/target/session/forks.h \
	src/target/session/mistakes.c src/target/session/mistakes.h \
	src/target/session/recording.c src/target/session/recording.h \
	src/target/session/session.c src/target/session/session.h \
	src/target/session/spawn.c src/target/session/spawn.h \
	src/target/session/starts.c src/target/session/starts.h \
	src/target/session/startup.c src/target/session/startup.h \
	src/target/session/warm_file.c src/target/session/warm_file.h \
	src/target/session/warm_list.c src/target/session/warm_list.h \
	src/target/session/warm_start.c src/target/session/warm_start.h \
	src/target/wrap/actions.c \
	src/target/wrap/confinement.c \
	src/target/wrap/exec.c \
	src/target/wrap/masks.c src/target/wrap/masks.h \
	src/target/wrap/mlockall.c src/target/wrap/mlockall.h \
	src/target/wrap/threads.c \
	src/target/wrap/waits.c \
	src/target/api/callback.c \
	src/target/api/charges.c \
	src/target/api/code.c \
	src/target/api/compile.c \
	src/target/api/compile_costs.c src/target/api/compile_costs.h \
	src/target/api/guest_frames.c \
	src/target/api/native_names.c src/target/api/native_names.h \
	src/target/api/places.c src/target/api/places.h \
	src/target/api/sampling.c \
	src/target/api/warm_start.c
libhotcharge_la_CFLAGS = $(LIBRARY_CFLAGS)
libhotcharge_la_LIBADD = libsampler.la libcore.la $(PRIVATE_LIBS)
EXTRA_libhotcharge_la_DEPENDENCIES = $(srcdir)/src/target/exports.map
EXTRA_DIST += src/target/exports.map

# This is linked in and hidden, so that the host gets no library and no symbol but ours.
PRIVATE_LIBS = -l:libiberty.a

# -z now keeps the loader out of the handler; -z nodelete keeps the handler mapped.
# --wrap is explained in common/next.c. Sorting the sections puts what is HC_LARGE last.
libhotcharge_la_LDFLAGS = -version-info 2:0:1 -flto=auto \
	-Wl,--version-script=$(srcdir)/src/target/exports.map -Wl,--wrap=syscall \
	-Wl,-z,now -Wl,-z,nodelete -Wl,--gc-sections -Wl,-Bsymbolic-functions -Wl,--sort-section=name
