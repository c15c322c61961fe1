#include "target/api/targets.h"

void build_target(const char *output, const char *source, const char *flags)
{
    struct outcome built =
        shell("%s -O2 -fomit-frame-pointer -D_GNU_SOURCE -pthread -I\"$SOURCE_DIR\"/include "
              "-I\"$SOURCE_DIR\"/tests -o %s \"$SOURCE_DIR\"/tests/target/api/targets/%s %s",
              g_str_has_suffix(source, ".cc") ? "c++" : "cc", output, source, flags);

    ck_assert_msg(built.status == 0, "%.2000s", built.err);
}

struct outcome run_target(const char *command)
{
    /* The library may have been built with AddressSanitizer, but a target never is. */
    struct outcome ran =
        shell("export ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0; %s", command);

    ck_assert_msg(ran.status == 0, "status %d: %.1000s%.1000s", ran.status, ran.out, ran.err);
    return ran;
}
