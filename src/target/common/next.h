/* next.h - finds the functions behind our wrappers, which can be called before our constructor. */
#pragma once

#include "target/base/libc.h"

/* Marks a function that stands in front of libc's. */
#define HC_WRAPPER __attribute__((visibility("default")))

const struct hc_libc *hc_next(void);
