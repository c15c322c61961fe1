/* halving.h - powers of two for decay. exp2() would load libm into every host. Signal-safe. */
#pragma once

#include <float.h>
#include <math.h>
#include <stdint.h>

/* 2^x for x from 0 to 1, by its series. */
static inline double hc_exp2_fraction(double x)
{
    double term = 1;
    double sum = 1;

    for (int k = 1; term > DBL_EPSILON / 4; k++) {
        term *= x * M_LN2 / k;
        sum += term;
    }
    return sum;
}

/* 2^-halvings, for 0 or more; and 0 once that is too little to matter. */
static inline double hc_left_after(double halvings)
{
    if (halvings >= 64)
        return 0;

    int whole = (int)halvings;
    return 1 / (hc_exp2_fraction(halvings - whole) * (double)(UINT64_C(1) << whole));
}
