/* demangle.c - display names and the choice among aliases. */
#include "common/demangle.h"
#include "support/support.h"

#include <elf.h>

static const char *const names[][2] = {
    {"main", "main"},
    {"f", "f"},
    {"memcpy@@GLIBC_2.14", "memcpy"},
    {"parse.cold", "parse"},
    {"parse.part.0.isra.12.cold.1", "parse"},
    {"parse.constprop.0", "parse"},
    {"main.part", "main.part"},
    {"runtime.init.0", "runtime.init.0"},
    {".cold", ".cold"},
    {"_Znot", "_Znot"},
    {"_ZN8geometry5scaleEi.cold", "geometry::scale"},
    {"_ZNSt6vectorIiSaIiEE9push_backERKi", "std::vector<int, std::allocator<int> >::push_back"},
    {"_ZN4core3fmt5write17h0123456789abcdefE.llvm.42", "core::fmt::write"},
    {"_ZN4core3ptr23drop_in_place$LT$u8$GT$17h0123456789abcdefE", "core::ptr::drop_in_place<u8>"},
    {"_RNvNtCs1234_7mycrate3foo3bar", "mycrate::foo::bar"},
};

START_TEST(symbols_are_shown_as_people_know_them)
{
    g_autofree char *name = hc_display_name(names[_i][0]);
    ck_assert_str_eq(name, names[_i][1]);
}

static const struct {
    const char *better, *worse;
    int better_binding, worse_binding;
} aliases[] = {
    {"malloc", "__GI___libc_malloc", STB_GLOBAL, STB_LOCAL},
    {"read", "__read", STB_WEAK, STB_GLOBAL},
    {"_exported", "own", STB_GLOBAL, STB_LOCAL},
    {"current@@V2", "old@V1", STB_GLOBAL, STB_GLOBAL},
    {"free", "cfree", STB_GLOBAL, STB_GLOBAL},
    {"aa", "ab", STB_GLOBAL, STB_GLOBAL},
};

START_TEST(the_public_alias_wins)
{
    const char *winner = aliases[_i].better, *loser = aliases[_i].worse;
    int winning = aliases[_i].better_binding, losing = aliases[_i].worse_binding;
    ck_assert(hc_alias_is_better(winner, winning, loser, losing));
    ck_assert(!hc_alias_is_better(loser, losing, winner, winning));
}

TEST_CASE("demangle")
{
    tcase_add_loop_test(tests, symbols_are_shown_as_people_know_them, 0, G_N_ELEMENTS(names));
    tcase_add_loop_test(tests, the_public_alias_wins, 0, G_N_ELEMENTS(aliases));
}
