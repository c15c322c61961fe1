/*
 * compile_finder.h - finds the compile whose bytes a sample ran.
 *
 * Code that is freed, and compiled again to the same place and size, has the same object. So has
 * that of merged runs. Where their bytes differ, only the sample's time tells them apart.
 */
#pragma once

#include "model/profile/profile.h"

struct hc_compile_finder;

struct hc_compile_finder *hc_compile_finder_new(const struct hc_catalog *catalog);
void hc_compile_finder_free(struct hc_compile_finder *finder);

/* NULL if the log lacks the bytes, or if they are in doubt. */
const struct hc_compile *hc_compile_finder_find(const struct hc_compile_finder *finder,
                                                const struct hc_sample *sample);
