/* type_names.c - a struct, union or enum tag names one type in all of src/ and include/. */
#include "layout/folders.h"

/* Returns a line for each definition of a tag that has several. */
static const char *repeated_tags(void)
{
    struct outcome search = shell("grep -roP --include='*.[ch]' "
                                  "'\\b(struct|union|enum) (__attribute__\\S* )?\\K\\w+(?= \\{)' "
                                  "src \"$SOURCE_DIR/include\" | sed -E 's/(.*):(.*)/\\1 \\2/' | "
                                  "sort -k 2 | uniq --all-repeated --skip-fields 1");

    ck_assert_str_eq(search.err, "");
    return search.out;
}

START_TEST(no_tag_is_defined_twice)
{
    const char *found = repeated_tags();

    ck_assert_msg(!*found, "each type needs a name of its own:\n%.2000s", found);
}

START_TEST(a_repeated_tag_is_found)
{
    shell("echo 'static struct hc_frame { int i; } one; enum twice { A };' >src/cli/new.c; "
          "echo 'union __attribute__((packed)) twice {' >src/base/new.h");
    const char *found = repeated_tags();

    assert_contains(found, "src/cli/new.c hc_frame");
    assert_contains(found, "src/base/new.h twice");
}

TEST_CASE("type_names")
{
    tcase_add_checked_fixture(tests, copy_sources, NULL);
    tcase_add_test(tests, no_tag_is_defined_twice);
    tcase_add_test(tests, a_repeated_tag_is_found);
}
