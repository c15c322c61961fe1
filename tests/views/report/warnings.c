/* warnings.c - how the notes on a run are worded in its warnings. */
#include "views/shared/warnings.h"
#include "support/known.h"
#include "support/support.h"

static char *warnings_text(const struct hc_profile *profile)
{
    struct hc_summary summary = hc_summary_of(profile);
    g_autoptr(GArray) warnings = hc_warnings_of(profile, &summary);
    GString *text = g_string_new(NULL);

    for (guint i = 0; i < warnings->len; i++)
        g_string_append_printf(text, "%s\n", g_array_index(warnings, struct hc_warning, i).message);
    return g_string_free(text, FALSE);
}

START_TEST(a_stop_is_told_only_when_time_is_unseen)
{
    struct hc_profile *profile = known_profile();

    hc_notes_add(&profile->sum.notes, HC_KEY_STOPPED, "", 1);
    g_autofree char *all_seen = warnings_text(profile);
    ck_assert_str_eq(all_seen, "");

    profile->sum.user_ns *= 2;
    g_autofree char *half_seen = warnings_text(profile);
    assert_contains(half_seen, "sampling was off for part of the run");
}

START_TEST(a_busy_ledger_is_told_in_words)
{
    struct hc_profile *profile = known_profile();

    hc_notes_add(&profile->sum.notes, "ledger_busy", "", 3);
    g_autofree char *text = warnings_text(profile);
    ck_assert_str_eq(text, "the ledger was in use when samples came (3 in all)\n");
}

TEST_CASE("warnings")
{
    tcase_add_test(tests, a_stop_is_told_only_when_time_is_unseen);
    tcase_add_test(tests, a_busy_ledger_is_told_in_words);
}
