/* evals.c - registers, charges and unregisters as many different functions as it is told. */
#include "support/target.h"

#include <hotcharge.h>

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    for (long left = strtol(argv[1], NULL, 10); left > 0; left--) {
        hotcharge_code code = 0;
        char name[32];

        snprintf(name, sizeof name, "eval %ld", left);
        REQUIRE(hotcharge_code_register(name, "", 0, &code) == 0);
        REQUIRE(hotcharge_charge(&code, 1, 0.1) == 0);
        REQUIRE(hotcharge_code_unregister(code) == 0);
        if (left % 100 == 0)
            usleep(10000); /* so that the ring never fills */
    }
    return 0;
}
