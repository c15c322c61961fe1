/* skips.h - what main() needs to count the skipped tests. Tests use support.h. */
#pragma once

struct skip_counts {
    int left_out; /* by $SKIPPED_TESTS */
    int begun;    /* and ended by skip_test(), which Check takes for a pass */
};

/* Call before the first test runs. */
void skips_start_counting(void);
struct skip_counts skips_counted(void);
