/* demangle.c - display names and the choice among aliases. */
#include "common/demangle.h"
#include "collector/symbols/languages.h"
#include "support/support.h"

#include <elf.h>
#include <sys/resource.h>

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
    {"__solver_MOD_step.constprop.0", "solver::step"},
    {"__solver_MOD___copy_solver_Grid", "solver::__copy_solver_Grid"},
    {"__SET_MOD_BITS", "__SET_MOD_BITS"},
    {"__set_MOD_Bits", "__set_MOD_Bits"},
    {"dgemm_", "dgemm_"},
    {"main._omp_fn.0", "main [OpenMP region 0]"},
    {"_ZN3app4workEv._omp_fn.12.cold", "app::work [OpenMP region 12]"},
    {"__solver_MOD_step._omp_fn.1", "solver::step [OpenMP region 1]"},
    {"f.constprop.0._omp_fn.1", "f [OpenMP region 1]"},
    {".omp_outlined.", "[OpenMP region]"},
    {".omp_outlined..2", "[OpenMP region 2]"},
    {"main.omp_outlined.3", "main [OpenMP region 3]"},
    {".omp_task_entry..4", "[OpenMP task 4]"},
};

START_TEST(symbols_are_shown_as_people_know_them)
{
    g_autofree char *name = hc_display_name(names[_i][0]);
    ck_assert_str_eq(name, names[_i][1]);
}

/* Without its `evidence`, another symbol of the same binary, a symbol is C's and stays as it is. */
static const struct {
    const char *evidence, *symbol, *name;
} foreign[] = {
    {NULL, "_D4sums4stirFmZm", "sums.stir"},
    {NULL, "_D4sums4stirFmZm.part.0", "sums.stir"},
    {NULL, "_D4sums__T3addTiZQhFiZi", "sums.add!(int).add"},
    {NULL, "_D4sums5firstFNkMAiZi", "sums.first"},
    {NULL, "_DTi16_D4sums3Pot4stirMFZv", "sums.Pot.stir"},
    {NULL, "_Dmain", "D main"},
    {NULL, "_D3D_init", "_D3D_init"},
    {NULL, "P$DEMO_$$_OUTER", "DEMO.OUTER"},
    {NULL, "P$DEMO$_$OUTER_$$_NESTED", "DEMO.OUTER.NESTED"},
    {NULL, "SHAPES$_$TSHAPE_$__$$_AREA$LONGINT$$DOUBLE", "SHAPES.TSHAPE.AREA"},
    {"shapes.adb", "shapes__area__2", "shapes.area"},
    {"shapes-round.ads", "shapes__round__area__inner.3", "shapes.round.area.inner"},
    {"shapes___elabs", "shapes___elabb", "shapes'Elab_Body"},
    {"run.adb", "_ada_run", "run"},
    {"__gnat_runtime_initialize", "ada__text_io__put", "ada.text_io.put"},
    {"shapes.adb", "uv__run", "uv__run"},
    {"camlStdlib__List__code_begin", "camlStdlib__List__rev_map_482", "Stdlib.List.rev_map"},
    {"camlFibs.code_begin", "camlFibs.fun_81", "Fibs.fun_81"},
    {"camlFibs__code_begin", "camlFibs__$2b$21_83", "Fibs.+!"},
    {"camlFibs__code_begin", "caml_alloc_2", "caml_alloc_2"},
    {"base_GHCziList_zdwlenAcc_closure", "base_GHCziList_zdwlenAcc_info", "GHC.List.$wlenAcc"},
    {"Main_sumzuall_closure", "Main_sumzuall_info", "Main.sum_all"},
    {"get_type_closure", "get_type_info", "get_type_info"},
    {"__objc_class_name_Shape", "_i_Shape__scale_by_", "-[Shape scale:by:]"},
    {"__objc_class_name_Shape", "_c_Shape_Extras_make", "+[Shape(Extras) make]"},
    {"__go_go", "net_1http.read__all..func1", "net/http.read_all.func1"},
    {"__go_go", "main.caf_u00e9", "main.caf\u00e9"},
    {"__go_go", "step_1.0", "step_1.0"},
    {"__go_go", "uv__run", "uv__run"},
};

START_TEST(other_languages_are_decoded_only_on_evidence)
{
    struct hc_languages *languages = hc_languages_new();
    if (foreign[_i].evidence) {
        g_autofree char *as_c = hc_languages_name(languages, foreign[_i].symbol);
        ck_assert_str_eq(as_c, foreign[_i].symbol);
        hc_languages_notice(languages, foreign[_i].evidence);
    }
    g_autofree char *name = hc_languages_name(languages, foreign[_i].symbol);
    ck_assert_str_eq(name, foreign[_i].name);

    /* No beginning of a symbol is read past its end, which a sanitizer would see. */
    for (size_t length = 1; length < strlen(foreign[_i].symbol); length++) {
        g_autofree char *start = g_strndup(foreign[_i].symbol, length);
        g_autofree char *shown = hc_languages_name(languages, start);
        ck_assert_ptr_nonnull(shown);
    }
    hc_languages_free(languages);
}

static char *repeated(const char *head, const char *piece, int times, const char *tail)
{
    GString *symbol = g_string_new(head);
    for (int i = 0; i < times; i++)
        g_string_append(symbol, piece);
    return g_string_free(g_string_append(symbol, tail), FALSE);
}

START_TEST(a_long_symbol_is_demangled)
{
    g_autofree char *symbol = repeated("_ZN3app6crunchIJ", "5stage", 900, "EEEvv");
    g_autofree char *expected = repeated("app::crunch<", "stage, ", 899, "stage>");
    g_autofree char *name = hc_languages_name(NULL, symbol);
    ck_assert(g_str_equal(name, expected));
}

/* Template arguments of which each holds the one before it twice. */
static char *doubling(const char *head, const char *tail)
{
    static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    GString *symbol = g_string_new(head);
    g_string_append(symbol, "1pIiiE");
    for (int i = 1; i < 35; i++)
        g_string_append_printf(symbol, "S0_IS%c_S%c_E", digits[i], digits[i]);
    return g_string_free(g_string_append(symbol, tail), FALSE);
}

START_TEST(a_name_that_would_fill_memory_is_cut)
{
    g_autofree char *symbol = doubling("_Z1fI", "Evv");
    g_autofree char *name = hc_display_name(symbol);
    ck_assert_uint_eq(strlen(name), HC_LONGEST_NAME);
    ck_assert(g_str_has_prefix(name, "f<p<int, int>, p<p<") && g_str_has_suffix(name, "..."));
}

START_TEST(a_hostile_symbol_stays_as_it_is)
{
    char *hostile[] = {
        repeated("_Z1fI", "P", 1000000, "iEvv"), repeated("_Z1fI", "P", 20000, "iEvv"),
        repeated("_D1fF", "P", 1000000, "iZv"),  repeated("_RINvC1a1f", "R", 1000000, "uE"),
        doubling("_Z1fIDpFv", "EEvv"),           g_strdup("_RNvB_1a"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(hostile); i++) {
        g_autofree char *in_library = hc_display_name(hostile[i]);
        g_autofree char *in_collector = hc_languages_name(NULL, hostile[i]);
        ck_assert_msg(g_str_equal(in_library, hostile[i]), "symbol %zu", i);
        ck_assert_msg(g_str_equal(in_collector, hostile[i]), "symbol %zu", i);
        g_free(hostile[i]);
    }

    struct rusage children;
    getrusage(RUSAGE_CHILDREN, &children);
    ck_assert_int_lt(children.ru_utime.tv_sec, 2);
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
    tcase_add_loop_test(tests, other_languages_are_decoded_only_on_evidence, 0,
                        G_N_ELEMENTS(foreign));
    tcase_add_test(tests, a_long_symbol_is_demangled);
    tcase_add_test(tests, a_name_that_would_fill_memory_is_cut);
    tcase_add_test(tests, a_hostile_symbol_stays_as_it_is);
    tcase_add_loop_test(tests, the_public_alias_wins, 0, G_N_ELEMENTS(aliases));
}
