/* table.c - prints each policy's simulated CPU time over the oracle's, for docs/charging.md. */
#include "simulator/programs.h"
#include "simulator/simulation.h"

#include <math.h>
#include <stdio.h>

enum { SEEDS = 20 };

static void print_row(const char *title, struct policy policy)
{
    double worst = 0;
    double logarithms = 0;
    int count = 0;

    printf("| %s |", title);
    for (const char *const *name = program_names(); *name; name++, count++) {
        unsigned seeds = g_str_equal(*name, "hour") ? 1 : SEEDS; /* long enough to be steady */
        double mean = 0;

        for (unsigned seed = 1; seed <= seeds; seed++)
            mean += simulate(*name, policy, seed).over_oracle / seeds;
        printf(" %.2f |", mean);
        worst = fmax(worst, mean);
        logarithms += log(mean);
    }
    printf(" %.2f | %.2f |\n", worst, exp(logarithms / count));
}

int main(void)
{
    printf("| Policy |");
    for (const char *const *name = program_names(); *name; name++)
        printf(" %s |", *name);
    printf(" Worst | Geometric mean |\n|---|");
    for (const char *const *name = program_names(); *name; name++)
        printf("--:|");
    printf("--:|--:|\n");
    print_row("payback", (struct policy){.hz = 250, .horizon_seconds = 2});
    print_row("payback, `hz` 1000", (struct policy){.hz = 1000, .horizon_seconds = 2});
    print_row("payback, `horizon` 0", (struct policy){.hz = 250});
    print_row("counter at 0.1 of the cost", (struct policy){.counter = 0.1});
    print_row("counter at 0.3", (struct policy){.counter = 0.3});
    print_row("counter at 0.5", (struct policy){.counter = 0.5});
    print_row("counter at 1", (struct policy){.counter = 1});
    return 0;
}
