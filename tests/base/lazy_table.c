/* lazy_table.c - tables that are mapped at their first use. */
#include "base/lazy_table.h"

#include "support/support.h"

#include <errno.h>

enum { TABLE_BYTES = 1 << 20 };

static int times_listed(const struct hc_lazy_table *wanted)
{
    int count = 0;

    for (const struct hc_lazy_table *table = hc_mapped_tables(); table; table = table->next)
        count += table == wanted;
    return count;
}

START_TEST(a_table_is_mapped_and_listed_once)
{
    static struct hc_lazy_table table;
    char *start = hc_lazy_table_map(&table, TABLE_BYTES);

    ck_assert_int_eq(start[TABLE_BYTES - 1], 0);
    ck_assert_ptr_eq(hc_lazy_table_map(&table, TABLE_BYTES), start);
    ck_assert_uint_eq(table.size, TABLE_BYTES);
    ck_assert_int_eq(times_listed(&table), 1);
}

START_TEST(a_refusal_keeps_errno_and_is_not_final)
{
    static struct hc_lazy_table table;

    errno = EDOM;
    void *start = hc_lazy_table_map(&table, SIZE_MAX / 2);
    int error = errno;

    ck_assert_ptr_null(start);
    ck_assert_int_eq(error, EDOM);
    ck_assert_int_eq(times_listed(&table), 0);
    ck_assert_ptr_nonnull(hc_lazy_table_map(&table, TABLE_BYTES));
}

TEST_CASE("lazy_table")
{
    tcase_add_test(tests, a_table_is_mapped_and_listed_once);
    tcase_add_test(tests, a_refusal_keeps_errno_and_is_not_final);
}
