if WITH_LUA
luaexecdir = $(libdir)/lua/5.4
luaexec_LTLIBRARIES = hotcharge.la
hotcharge_la_SOURCES = src/bindings/lua/closure.h src/bindings/lua/tables.h \
	src/bindings/lua/adopt.c src/bindings/lua/adopt.h \
	src/bindings/lua/cold.c src/bindings/lua/cold.h \
	src/bindings/lua/compiles.c src/bindings/lua/compiles.h \
	src/bindings/lua/coroutines.c src/bindings/lua/coroutines.h \
	src/bindings/lua/hooks.c src/bindings/lua/hooks.h \
	src/bindings/lua/listeners.c src/bindings/lua/listeners.h \
	src/bindings/lua/messages.c src/bindings/lua/messages.h \
	src/bindings/lua/module.c \
	src/bindings/lua/names.c src/bindings/lua/names.h \
	src/bindings/lua/objects.c src/bindings/lua/objects.h \
	src/bindings/lua/payback.c src/bindings/lua/payback.h \
	src/bindings/lua/payment.c src/bindings/lua/payment.h \
	src/bindings/lua/running.c src/bindings/lua/running.h \
	src/bindings/lua/settings.c src/bindings/lua/settings.h \
	src/bindings/lua/triggers.c src/bindings/lua/triggers.h \
	src/bindings/lua/watch.c src/bindings/lua/watch.h
hotcharge_la_CFLAGS = $(AM_CFLAGS) $(LUA_CFLAGS)
EXTRA_hotcharge_la_DEPENDENCIES = libhotcharge.la

# Lua's own symbols come from the host. The library is named behind libtool's back, which would
# fix its absolute path: it lies two folders up once installed, and alongside in the build tree.
# -z nodelete keeps the signal's code mapped after lua_close().
hotcharge_la_LDFLAGS = -module -avoid-version -Wl,-z,now -Wl,-z,nodelete \
	-Wl,.libs/libhotcharge.so -Wl,-rpath,'$$ORIGIN/../..:$$ORIGIN'
endif
