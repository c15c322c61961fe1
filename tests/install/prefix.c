/* prefix.c - the tarball, and an installation that is moved and then removed. */
#include "support/support.h"

#include <unistd.h>

/* With the flags of a `make -j distcheck` above it, make would print more than it is asked to. */
#define MAKE "MAKEFLAGS= make --silent --no-print-directory --directory \"$BUILD_DIR\" "
#define BIN "\"$PWD/moved$BINDIR\""
#define LIB "\"$PWD/moved$LIBDIR\""

/* Runs a command that must succeed. */
static struct outcome step(const char *command)
{
    struct outcome outcome = shell("%s", command);

    ck_assert_msg(outcome.status == 0, "%s: %.2000s", command, outcome.err);
    return outcome;
}

static const char *setting_of(const char *variable)
{
    g_autofree char *command =
        g_strdup_printf(MAKE "--eval 'show: ; @printf %%s \"$(%s)\"' show", variable);

    return step(command).out;
}

START_TEST(an_installation_works_when_moved_and_uninstalls_whole)
{
    g_setenv("BINDIR", setting_of("bindir"), TRUE);
    g_setenv("LIBDIR", setting_of("libdir"), TRUE);
    step(MAKE "install DESTDIR=\"$PWD/staged\" && mv staged moved");
    ck_assert_str_eq(step("find moved -name '*.la' -o -name '*.a'").out, "");
    assert_contains(step("find moved").out, "/bash-completion/completions/hotcharge\n");

    step("flags=$(PKG_CONFIG_PATH=" LIB "/pkgconfig pkg-config --cflags --libs hotcharge) && "
         "for compiler in 'c++ -x c++' 'cc -std=c11' 'cc -std=c99'; do "
         "$compiler -Wall -Wextra -pedantic -Werror -o user \"$SOURCE_DIR/tests/install/user.c\" "
         "$flags -Wl,-rpath," LIB " || exit; done");

    struct outcome run = step(BIN "/hotcharge run --hz 200 ./user");
    ck_assert_str_eq(run.out, "200\n");
    assert_contains(run.err, " spin ");
    assert_contains(step(BIN "/hotcharge run printenv LD_PRELOAD").out, "/moved/");
    assert_contains(step("LD_PRELOAD=" LIB "/libhotcharge.so ./user").err, " spin ");
    if (*setting_of("luaexec_LTLIBRARIES"))
        step("LUA_CPATH=" LIB "'/lua/5.4/?.so' lua5.4 -e 'require \"hotcharge\"'");

    step(MAKE "uninstall DESTDIR=\"$PWD/moved\"");
    ck_assert_str_eq(step("find moved ! -type d").out, "");
}

START_TEST(the_tarball_has_every_tracked_file)
{
    if (access(SOURCE_DIR "/.git", F_OK) < 0)
        skip_test("the source is not a git checkout");
    step(MAKE "distdir distdir=\"$PWD/unpacked\"");
    step("git -c safe.directory='*' -C \"$SOURCE_DIR\" ls-files -- ':!*.gitignore' >tracked");
    const char *absent =
        step("while read -r file; do [ -e \"unpacked/$file\" ] || echo $file; done <tracked").out;

    ck_assert_msg(!*absent, "in no _SOURCES or EXTRA_DIST:\n%s", absent);
}

TEST_CASE("prefix")
{
    tcase_add_test(tests, an_installation_works_when_moved_and_uninstalls_whole);
    tcase_add_test(tests, the_tarball_has_every_tracked_file);
}
