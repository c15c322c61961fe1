/* python.c - a script written against release 1.1's Python package. */
#include "promises/promises.h"

START_TEST(the_python_package_keeps_its_names)
{
    struct outcome ran =
        shell("PYTHONPATH=\"$BUILD_DIR/python\" /usr/bin/python3 -B " V1_1 "/package.py");

    ck_assert_msg(ran.status == 0, "%.2000s", ran.err);
}

TEST_CASE("python")
{
    tcase_add_test(tests, the_python_package_keeps_its_names);
}
