/* setting.c - prints the settings that its arguments name, and whether it began with a start. */
#include "hotcharge.h"
#include "support/target.h"

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        double value = 0;

        REQUIRE(hotcharge_get(argv[i], &value) == 0);
        printf("%g ", value);
    }
    puts(hotcharge_stop() == 0 ? "sampling" : "not sampling");
    REQUIRE(hotcharge_stop() == -EINVAL);
    return 0;
}
