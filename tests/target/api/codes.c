/* codes.c - registering, naming and forgetting code objects. */
#include "target/api/host.h"

enum { LONGEST_STRING = 16384 };

START_TEST(a_name_is_copied)
{
    char name[] = "first";
    hotcharge_code code = 0;

    ck_assert_int_eq(hotcharge_code_register(name, NULL, 0, &code), 0);
    name[0] = 'w';
    ck_assert_str_eq(name_of(code), "first");
    ck_assert_uint_ne(new_code("first"), code);
}

START_TEST(a_name_is_cut_as_snprintf_would)
{
    hotcharge_code code = new_code("100%s long");
    char buffer[] = "########";

    ck_assert_int_eq(hotcharge_code_name(code, NULL, 0), 10);
    ck_assert_int_eq(hotcharge_code_name(code, buffer, 6), 10);
    ck_assert_mem_eq(buffer, "100%s\0##", sizeof buffer);
    ck_assert_int_eq(hotcharge_code_name(code, NULL, 1), -EINVAL);
}

START_TEST(bad_registrations_are_refused)
{
    g_autofree char *too_long = g_strnfill(LONGEST_STRING + 1, 'x');
    const char *longest = too_long + 1;
    hotcharge_code code = 0;

    ck_assert_int_eq(hotcharge_code_register(NULL, "file", 1, &code), -EINVAL);
    ck_assert_int_eq(hotcharge_code_register("name", "file", 1, NULL), -EINVAL);
    ck_assert_int_eq(hotcharge_code_register("name", "file", -1, &code), -EINVAL);
    ck_assert_int_eq(hotcharge_code_register(too_long, "file", 1, &code), -ENAMETOOLONG);
    ck_assert_int_eq(hotcharge_code_register("name", too_long, 1, &code), -ENAMETOOLONG);
    ck_assert_uint_eq(code, 0);
    ck_assert_int_eq(hotcharge_code_register(longest, longest, 1, &code), 0);
    ck_assert_int_eq(hotcharge_code_name(code, NULL, 0), LONGEST_STRING);
}

static void assert_names_nothing(hotcharge_code code)
{
    ck_assert_int_eq(hotcharge_code_name(code, NULL, 0), -ENOENT);
    ck_assert_int_eq(hotcharge_charge(&code, 1, 1), -ENOENT);
    ck_assert_int_eq(hotcharge_code_unregister(code), -ENOENT);
}

START_TEST(a_stale_id_is_never_another_object)
{
    hotcharge_code old = new_code("old");

    charge(old, 5);
    ck_assert_int_eq(hotcharge_code_unregister(old), 0);
    assert_names_nothing(old);

    hotcharge_code successor = new_code("successor");
    assert_names_nothing(old);
    ck_assert_str_eq(name_of(successor), "successor");
    ck_assert_int_eq(hotcharge_dump(NULL, 0), 0);
    assert_near(get("total"), 5);
}

START_TEST(an_id_that_was_never_given_names_nothing)
{
    hotcharge_code real = new_code("real");

    assert_names_nothing(0);
    assert_names_nothing(1);
    assert_names_nothing(real + 1);
    assert_names_nothing(UINT64_MAX);
}

START_TEST(a_hundred_thousand_objects_keep_their_own_names_and_charges)
{
    enum { OBJECTS = 100000 };
    static hotcharge_code codes[OBJECTS];
    static struct hotcharge_entry entries[OBJECTS];
    char name[16];

    use_plain_ledger();
    for (int i = 0; i < OBJECTS; i++) {
        snprintf(name, sizeof name, "%d", i);
        codes[i] = new_code(name);
        charge(codes[i], OBJECTS - i);
    }
    ck_assert_int_eq(hotcharge_dump(entries, OBJECTS), OBJECTS);
    for (int i = 0; i < OBJECTS; i++) {
        verify(entries[i].code == codes[i] && entries[i].charge == OBJECTS - i);
        verify(strtol(name_of(codes[i]), NULL, 10) == i);
        verify(hotcharge_code_unregister(codes[i]) == 0);
    }
    ck_assert_int_eq(hotcharge_dump(NULL, 0), 0);
}

TEST_CASE("codes")
{
    tcase_add_test(tests, a_name_is_copied);
    tcase_add_test(tests, a_name_is_cut_as_snprintf_would);
    tcase_add_test(tests, bad_registrations_are_refused);
    tcase_add_test(tests, a_stale_id_is_never_another_object);
    tcase_add_test(tests, an_id_that_was_never_given_names_nothing);
    tcase_add_test(tests, a_hundred_thousand_objects_keep_their_own_names_and_charges);
}
