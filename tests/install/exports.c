/* exports.c - what the library adds to its host: these symbols, and no library but libc. */
#include "support/support.h"

#define EXPORTS "nm --dynamic --defined-only --format=just-symbols \"$LIBHOTCHARGE\""

/* nm would add "@VERSION" to a versioned symbol, which could not stand in for libc's. */
START_TEST(the_exports_are_the_listed_ones_and_have_no_version)
{
    struct outcome differences =
        shell(EXPORTS " | LC_ALL=C sort | diff \"$SOURCE_DIR/tests/install/exports.txt\" -");

    ck_assert_msg(differences.status == 0, "%s%s", differences.out, differences.err);
}

START_TEST(the_exported_api_is_the_declared_one)
{
    const char *declared = shell("sed -n 's/^HOTCHARGE_API .*\\(hotcharge_[a-z_]*\\)(.*/\\1/p' "
                                 "\"$SOURCE_DIR/include/hotcharge.h\" | sort")
                               .out;

    assert_contains(declared, "hotcharge_start\n");
    ck_assert_str_eq(shell(EXPORTS " | grep ^hotcharge_ | sort").out, declared);
}

START_TEST(the_library_needs_only_glibc)
{
    const char *names = shell("objdump --private-headers \"$LIBHOTCHARGE\" | "
                              "awk '/NEEDED|SONAME|PATH/ && !/ld-linux/ { print $1, $2 }'")
                            .out;

    ck_assert_str_eq(names, "NEEDED libc.so.6\nSONAME libhotcharge.so.1\n");
}

TEST_CASE("exports")
{
    tcase_add_test(tests, the_exports_are_the_listed_ones_and_have_no_version);
    tcase_add_test(tests, the_exported_api_is_the_declared_one);
    tcase_add_test(tests, the_library_needs_only_glibc);
}
