AC_PREREQ([2.69])
AC_INIT([hotcharge], [1.1.0])
AC_CONFIG_SRCDIR([include/hotcharge.h])
AC_CONFIG_AUX_DIR([.aux])
AC_CONFIG_MACRO_DIRS([.aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects -Wall -Wno-portability tar-ustar])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
m4_ifndef([LT_INIT], [m4_fatal([missing Debian package: libtool])])
m4_ifndef([PKG_CHECK_MODULES], [m4_fatal([missing Debian package: pkg-config])])
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [AC_MSG_ERROR([missing Debian package: pkg-config])])

dnl HC_NEED(PREFIX, MODULES, DEBIAN PACKAGE): gathers what is missing, to name it all at once.
AC_DEFUN([HC_NEED], [PKG_CHECK_MODULES([$1], [$2], [], [missing="$missing $3"])])
missing=
HC_NEED([UNWIND], [libunwind-generic], [libunwind-dev])
HC_NEED([DW], [libdw libelf], [libdw-dev])
HC_NEED([ZLIB], [zlib], [zlib1g-dev])
HC_NEED([ISAL], [libisal], [libisal-dev])
HC_NEED([ZSTD], [libzstd], [libzstd-dev])
HC_NEED([GLIB], [glib-2.0 >= 2.68], [libglib2.0-dev])
HC_NEED([JANSSON], [jansson], [libjansson-dev])
HC_NEED([CURSES], [ncursesw], [libncurses-dev])
HC_NEED([MHD], [libmicrohttpd >= 0.9.71], [libmicrohttpd-dev])
dnl Only `hotcharge serve` loads it, by this name.
AC_SUBST([MHD_SONAME], [libmicrohttpd.so.12])
AC_DEFINE_UNQUOTED([MHD_SONAME], ["$MHD_SONAME"], [The file of libmicrohttpd.])
HC_NEED([CAPSTONE], [capstone >= 4], [libcapstone-dev])
dnl Only `hotcharge annotate --asm` loads it. Each major release has an ABI of its own.
capstone_major=`$PKG_CONFIG --modversion capstone 2>/dev/null | cut -d . -f 1`
AC_SUBST([CAPSTONE_SONAME], [libcapstone.so.$capstone_major])
AC_DEFINE_UNQUOTED([CAPSTONE_SONAME], ["$CAPSTONE_SONAME"], [The file of libcapstone.])
dnl Fedora and RHEL keep it at the top, in binutils-devel.
AC_CHECK_HEADERS([libiberty/demangle.h demangle.h], [have_demangle=yes; break], [],
                 [#define HAVE_DECL_BASENAME 1])
AS_IF([test "$have_demangle" != yes], [missing="$missing libiberty-dev"])

dnl HC_OPTIONAL(NAME, PURPOSE, DEBIAN PACKAGE, PROBE): adds --with-NAME. PROBE sets have_NAME=yes.
AC_DEFUN([HC_OPTIONAL],
    [AC_ARG_WITH([$1], [AS_HELP_STRING([--with-$1], [build $2 (default: if found)])],
                 [], [with_$1=auto])
     have_$1=no
     AS_CASE([$with_$1], [yes|auto], [$4], [no], [], [AC_MSG_ERROR([--with-$1 takes no value])])
     AS_CASE([$have_$1,$with_$1],
             [yes,*], [summary_$1=yes],
             [no,no], [summary_$1="no (--without-$1)"],
             [no,auto], [summary_$1="no (needs $3)"],
             [missing="$missing $3"])])

dnl Each distribution has its own name for Lua's .pc file. Fedora's and RHEL's has no version.
HC_OPTIONAL([lua], [the Lua 5.4 module], [liblua5.4-dev],
            [for lua_module in lua5.4 lua-5.4 lua54 "lua >= 5.4 lua < 5.5"; do
                 PKG_CHECK_EXISTS([$lua_module], [break])
             done
             PKG_CHECK_MODULES([LUA], [$lua_module], [have_lua=yes], [:])])
AM_CONDITIONAL([WITH_LUA], [test "$have_lua" = yes])

dnl Debian names the package for GCC's version, and keeps libgccjit.h among GCC's own headers,
dnl where clang looks only when given the path.
gcc_version=`gcc -dumpversion 2>/dev/null | cut -d . -f 1`
HC_OPTIONAL([gccjit], [the example VM], [libgccjit-${gcc_version:-VERSION}-dev],
            [gccjit_header=`$CC -print-file-name=include/libgccjit.h`
             test -f "$gccjit_header" || gccjit_header=libgccjit.h
             AC_DEFINE_UNQUOTED([GCCJIT_HEADER], ["$gccjit_header"], [Where libgccjit.h is.])
             AC_CHECK_HEADER([$gccjit_header],
                 [AC_CHECK_LIB([gccjit], [gcc_jit_context_acquire], [have_gccjit=yes])])])
AM_CONDITIONAL([WITH_GCCJIT], [test "$have_gccjit" = yes])

HC_OPTIONAL([pcre2], [the PCRE2 example], [libpcre2-dev],
            [PKG_CHECK_MODULES([PCRE2], [libpcre2-8], [have_pcre2=yes], [:])])
AM_CONDITIONAL([WITH_PCRE2], [test "$have_pcre2" = yes])

HC_OPTIONAL([check], [the tests], [check],
            [PKG_CHECK_MODULES([CHECK], [check], [have_check=yes], [:])])
AM_CONDITIONAL([WITH_CHECK], [test "$have_check" = yes])

AS_IF([test -n "$missing"],
      [AC_MSG_ERROR([missing Debian packages:$missing
'scripts/install-packages build test' installs all that any part needs])])
AC_CHECK_FUNC([_dl_find_object], [], [AC_MSG_ERROR([glibc 2.35 or later is needed])])

dnl The library maps its own copy of libunwind, so it needs the file's path.
unwind_folder=`$PKG_CONFIG --variable=libdir libunwind-generic`
AC_SUBST([LIBUNWIND_PATH], ["$unwind_folder/libunwind-$host_cpu.so.8"])
AS_IF([test ! -f "$LIBUNWIND_PATH"],
      [AC_MSG_ERROR([there is no $LIBUNWIND_PATH (Debian package: libunwind8)])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
WARNING_FLAGS="-Wall -Wextra"
AS_IF([test "$enable_werror" = yes], [WARNING_FLAGS="$WARNING_FLAGS -Werror"])
AC_SUBST([WARNING_FLAGS])

AC_ARG_ENABLE([assertions],
    [AS_HELP_STRING([--enable-assertions], [have the tests check the invariants of the library])])
AS_IF([test "$enable_assertions" = yes],
      [AC_DEFINE([HC_WITH_ASSERTIONS], [1], [Whether the library checks its invariants.])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AC_MSG_NOTICE([$PACKAGE_STRING is ready to build

  prefix:      $prefix
  compiler:    $CC $WARNING_FLAGS $CFLAGS
  libunwind:   $LIBUNWIND_PATH
  Lua module:  $summary_lua
  example VM:  $summary_gccjit
  PCRE2 host:  $summary_pcre2
  tests:       $summary_check
])
