/* own_libunwind.c - walks its own stack with libunwind, and must always find the same depth. */
#include "support/target.h"

#include <libunwind.h>

KEEP static int depth(void)
{
    unw_context_t context;
    unw_cursor_t cursor;
    int frames = 0;

    unw_getcontext(&context);
    REQUIRE(unw_init_local(&cursor, &context) == 0);
    while (unw_step(&cursor) > 0)
        frames++;
    return frames;
}

KEEP static void under_test(void)
{
    int first = depth();

    while (thread_ms() < 300)
        REQUIRE(depth() == first);
    printf("%d\n", first);
}

int main(void)
{
    under_test();
}
