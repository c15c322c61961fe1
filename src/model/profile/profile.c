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
    g_free(profile);
}
