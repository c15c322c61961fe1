/* simulation.h - runs an imaginary program under the library's own payback rule, or a counter. */
#pragma once

struct policy {
    double hz;
    double horizon_seconds;
    double counter; /* if not 0: no samples, and compile after this many times the cost has run */
};

struct score {
    double over_oracle; /* CPU time, over that of compiling at the start just what will pay */
    int compiles;
    int wasted_compiles; /* of functions that the oracle leaves alone */
};

struct score simulate(const char *program_name, struct policy policy, unsigned seed);
