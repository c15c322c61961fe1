/* size.c - a long log is read whole. */
#include "model/profile/load.h"
#include "model/profile/tally.h"
#include "support/support.h"

START_TEST(every_sample_of_a_long_log_reaches_its_stack)
{
    ck_assert_int_eq(shell("\"$BUILD_DIR/tests/model/jitlog/long_log\" 50001 500 >log").status, 0);

    struct hc_profile *profile = hc_profile_load((const char *[]){"log", NULL}, NULL, NULL);
    guint64 samples = 0;
    guint stacks = 0;

    ck_assert(profile && profile->sum.ended);

    g_autofree struct hc_weight *self = hc_tally_self(profile);
    for (guint i = 0; i < profile->catalog->nodes->len; i++) {
        samples += self[i].count;
        stacks += self[i].count > 0;
    }
    ck_assert_uint_eq(samples, 50001);
    ck_assert_uint_eq(stacks, 500);
    hc_profile_free(profile);
}

TEST_CASE("size")
{
    tcase_add_test(tests, every_sample_of_a_long_log_reaches_its_stack);
}
