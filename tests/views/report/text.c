/* text.c - names are made harmless, measured and shortened. */
#include "views/display/text.h"
#include "support/support.h"
#include "views/display/function_name.h"

static const char *const hostile[][2] = {
    {"a\033[2Jb\r\n", "a\\x1b[2Jb\\x0d\\x0a"},
    {"\u00e9\xc2\x9b\x7f", "\u00e9\\x9b\\x7f"},
    {"\xe2\x80\xae"
     "xyz\xe2\x80\xac\u2028",
     "\\u202exyz\\u202c\\u2028"},
    {"x\x9b"
     "y\xff",
     "x\ufffdy\ufffd"},
};

START_TEST(hostile_bytes_become_plain_text)
{
    g_autofree char *text = hc_text_harmless(hostile[_i][0]);

    ck_assert_str_eq(text, hostile[_i][1]);
}

START_TEST(width_counts_columns)
{
    ck_assert_int_eq(hc_text_width("a\u8a08\u7b97e\u0301"), 6);
}

static const struct {
    const char *name;
    int width;
    const char *shortened;
} names[] = {
    {"f<int>(int)", 11, "f<int>(int)"},
    {"std::vector<int, std::allocator<int> >::push_back(int const&)", 40,
     "std::vector<...>::push_back(int const&)"},
    {"std::vector<int, std::allocator<int> >::push_back(int const&)", 35,
     "std::vector<...>::push_back(...)"},
    {"Box<unsigned long>::operator<<(Box<unsigned long>)", 32, "Box<...>::operator<<(Box<...>)"},
    {"(anonymous namespace)::f(long, long)", 30, "(anonymous namespace)::f(...)"},
    {"<Vec<alloc::string::String> as Drop>::drop", 30, "<Vec<...> as Drop>::drop"},
    {"one_very_long_plain_name", 15, "one_...ain_name"},
};

START_TEST(a_long_name_gives_up_its_arguments_first)
{
    g_autofree char *text = hc_function_name_shorten(names[_i].name, names[_i].width);

    ck_assert_str_eq(text, names[_i].shortened);
}

START_TEST(any_name_fits_any_width)
{
    const char *pieces[] = {"<",  ">",      "(",      ")",    "::", "operator",
                            "->", "\u8a08", "\u0301", "\xff", "ab"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int round = 0; round < 3000; round++) {
        g_autoptr(GString) bytes = g_string_new(NULL);
        int width = g_rand_int_range(random, 0, 30);

        for (int count = g_rand_int_range(random, 0, 30); count > 0; count--)
            g_string_append(bytes, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        g_autofree char *name = hc_text_harmless(bytes->str);
        g_autofree char *text = hc_function_name_shorten(name, width);
        ck_assert_msg(g_utf8_validate(text, -1, NULL) && hc_text_width(text) <= width,
                      "%s in %d columns is %s", name, width, text);
    }
}

TEST_CASE("text")
{
    tcase_add_loop_test(tests, hostile_bytes_become_plain_text, 0, G_N_ELEMENTS(hostile));
    tcase_add_test(tests, width_counts_columns);
    tcase_add_loop_test(tests, a_long_name_gives_up_its_arguments_first, 0, G_N_ELEMENTS(names));
    tcase_add_test(tests, any_name_fits_any_width);
}
