/* outlasting.c - resumes itself, and is still charged once the report in argv[1] is out. */
#include "hotcharge.h"
#include "support/target.h"

#include <stdbool.h>
#include <sys/stat.h>

static BURNER(work);

static bool is_charged(void)
{
    double total = 0;

    REQUIRE(hotcharge_reset() == 0);
    work(60);
    REQUIRE(hotcharge_get("total", &total) == 0);
    return total > 0;
}

int main(int argc, char **argv)
{
    struct stat report;

    REQUIRE(argc == 2);
    REQUIRE(hotcharge_start() == 0);
    REQUIRE(!is_charged());
    REQUIRE(hotcharge_set("paused", 0) == 0);
    while (stat(argv[1], &report) < 0 || report.st_size == 0)
        work(10);
    REQUIRE(is_charged());

    /* The preload's own start is left, and counts no more. */
    REQUIRE(hotcharge_stop() == 0);
    REQUIRE(!is_charged());
    REQUIRE(hotcharge_start() == 0);
    REQUIRE(is_charged());
    return 0;
}
