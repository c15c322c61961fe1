#include "model/profile/profile.h"

struct hc_profile *hc_profile_new(void)
{
    struct hc_profile profile = {.catalog = hc_catalog_new()};

    hc_window_init(&profile.sum);
    return g_memdup2(&profile, sizeof profile);
}

void hc_profile_free(struct hc_profile *profile)
{
    if (!profile)
        return;
    hc_window_clear(&profile->sum);
    hc_catalog_free(profile->catalog);
    g_clear_pointer(&profile->runs, g_array_unref);
    g_clear_pointer(&profile->cpu_counts, g_array_unref);
    g_free(profile);
}

struct hc_profile hc_profile_copy(const struct hc_profile *profile)
{
    struct hc_profile copy = {.catalog = profile->catalog, .logs = profile->logs};

    hc_window_init(&copy.sum);
    hc_window_add(&copy.sum, &profile->sum);
    return copy;
}
