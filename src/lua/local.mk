if WITH_LUA
luaexecdir = $(libdir)/lua/5.4
luaexec_LTLIBRARIES = hotcharge.la
hotcharge_la_SOURCES = src/lua/closure.h \
	src/lua/adopt.c src/lua/adopt.h \
	src/lua/coroutines.c src/lua/coroutines.h \
	src/lua/hooks.c src/lua/hooks.h \
	src/lua/messages.c src/lua/messages.h \
	src/lua/module.c \
	src/lua/names.c src/lua/names.h \
	src/lua/objects.c src/lua/objects.h \
	src/lua/payment.c src/lua/payment.h \
	src/lua/running.c src/lua/running.h \
	src/lua/settings.c src/lua/settings.h \
	src/lua/triggers.c src/lua/triggers.h
hotcharge_la_CFLAGS = $(AM_CFLAGS) $(LUA_CFLAGS)
EXTRA_hotcharge_la_DEPENDENCIES = libhotcharge.la

# Lua's own symbols come from the host. The library is named behind libtool's back, which would
# fix its absolute path: it lies two folders up once installed, and alongside in the build tree.
# -z nodelete keeps the signal's code mapped after lua_close().
hotcharge_la_LDFLAGS = -module -avoid-version -Wl,-z,now -Wl,-z,nodelete \
	-Wl,.libs/libhotcharge.so -Wl,-rpath,'$$ORIGIN/../..:$$ORIGIN'
endif
