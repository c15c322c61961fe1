/* last_stack.c - which nodes of one sample may serve for the next. */
#include "collector/sources/last_stack.h"

#include "support/support.h"

static const struct hc_frame frames[] = {{.address = 3}, {.address = 2}, {.address = 1}};
static const struct hc_node nodes[3];
static const char maps[2]; /* only their addresses count */

static struct hc_last_stack last;
static const struct hc_node *node;

static size_t match(int map, enum hc_stack_end end, const struct hc_frame *innermost_first)
{
    return hc_last_stack_match(&last, (const void *)&maps[map], end, innermost_first, 3, &node);
}

static void add(size_t callers)
{
    hc_last_stack_add(&last, callers, &frames[2 - callers], &nodes[callers]);
}

static void remember_all(void)
{
    for (size_t callers = match(0, HC_STACK_WHOLE, frames); callers < 3; callers++)
        add(callers);
}

START_TEST(only_the_outer_frames_that_are_alike_are_shared)
{
    const struct hc_frame other_line[] = {frames[0], {.address = 2, .offset = 9}, frames[2]};

    hc_last_stack_init(&last);
    remember_all();
    ck_assert_uint_eq(match(0, HC_STACK_WHOLE, other_line), 1);
    ck_assert_ptr_eq(node, &nodes[0]);
    add(2); /* as after a frame of generated code, which is not added */
    ck_assert_uint_eq(match(0, HC_STACK_WHOLE, frames), 1);
    hc_last_stack_clear(&last);
}

START_TEST(nothing_is_shared_across_processes_ends_or_news)
{
    hc_last_stack_init(&last);
    remember_all();
    ck_assert_uint_eq(match(1, HC_STACK_WHOLE, frames), 0);
    remember_all();
    ck_assert_uint_eq(match(0, HC_STACK_BROKEN, frames), 0);
    remember_all();
    hc_last_stack_forget(&last);
    ck_assert_uint_eq(match(0, HC_STACK_WHOLE, frames), 0);
    ck_assert_ptr_null(node);
    hc_last_stack_clear(&last);
}

TEST_CASE("last_stack")
{
    tcase_add_test(tests, only_the_outer_frames_that_are_alike_are_shared);
    tcase_add_test(tests, nothing_is_shared_across_processes_ends_or_news);
}
