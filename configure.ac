AC_PREREQ([2.69])
AC_INIT([hotcharge], [1.0.0])
AC_CONFIG_SRCDIR([include/hotcharge.h])
AC_CONFIG_AUX_DIR([.aux])
AC_CONFIG_MACRO_DIRS([.aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects -Wall -Wno-portability tar-ustar])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AM_PROG_AR
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [AC_MSG_ERROR([missing Debian package: pkg-config])])

dnl HC_NEED(PREFIX, MODULES, DEBIAN PACKAGE): gathers what is missing, to name it all at once.
AC_DEFUN([HC_NEED], [PKG_CHECK_MODULES([$1], [$2], [], [missing="$missing $3"])])
missing=
HC_NEED([UNWIND], [libunwind-generic], [libunwind-dev])
HC_NEED([DW], [libdw libelf], [libdw-dev])
HC_NEED([ZLIB], [zlib], [zlib1g-dev])
HC_NEED([GLIB], [glib-2.0 >= 2.68], [libglib2.0-dev])
HC_NEED([JANSSON], [jansson], [libjansson-dev])
HC_NEED([CURSES], [ncursesw], [libncurses-dev])
HC_NEED([CHECK], [check], [check])
AC_CHECK_HEADER([libiberty/demangle.h], [], [missing="$missing libiberty-dev"])
AS_IF([test -n "$missing"],
      [AC_MSG_ERROR([missing Debian packages:$missing (scripts/install-packages installs them)])])
AC_CHECK_FUNC([_dl_find_object], [], [AC_MSG_ERROR([glibc 2.35 or later is needed])])

dnl The library maps its own copy of libunwind, so it needs the file's path.
unwind_folder=`$PKG_CONFIG --variable=libdir libunwind-generic`
AC_SUBST([LIBUNWIND_PATH], ["$unwind_folder/libunwind-$host_cpu.so.8"])

dnl Debian keeps libgccjit.h among GCC's own headers, where clang looks only when given the path.
AC_ARG_WITH([gccjit], [AS_HELP_STRING([--with-gccjit], [build the example VM (default: if found)])],
            [], [with_gccjit=auto])
have_gccjit=no
AS_IF([test "$with_gccjit" != no],
      [gccjit_header=`$CC -print-file-name=include/libgccjit.h`
       test -f "$gccjit_header" || gccjit_header=libgccjit.h
       AC_DEFINE_UNQUOTED([GCCJIT_HEADER], ["$gccjit_header"], [Where libgccjit.h is.])
       AC_CHECK_HEADER([$gccjit_header],
                       [AC_CHECK_LIB([gccjit], [gcc_jit_context_acquire], [have_gccjit=yes])])])
AS_IF([test "$with_gccjit" = yes && test "$have_gccjit" = no],
      [AC_MSG_ERROR([--with-gccjit needs libgccjit (scripts/install-packages test installs it)])])
AM_CONDITIONAL([HAVE_GCCJIT], [test "$have_gccjit" = yes])

AC_ARG_WITH([lua], [AS_HELP_STRING([--with-lua], [build the Lua 5.4 module (default: if found)])],
            [], [with_lua=auto])
AS_IF([test "$with_lua" != no],
      [PKG_CHECK_MODULES([LUA], [lua5.4], [with_lua=yes],
           [AS_IF([test "$with_lua" = yes],
                  [AC_MSG_ERROR([--with-lua: missing Debian package: liblua5.4-dev])])])])
AM_CONDITIONAL([WITH_LUA], [test "$with_lua" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
WARNING_FLAGS="-Wall -Wextra"
AS_IF([test "$enable_werror" = yes], [WARNING_FLAGS="$WARNING_FLAGS -Werror"])
AC_SUBST([WARNING_FLAGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
