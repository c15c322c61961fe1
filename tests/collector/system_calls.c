/* system_calls.c - time in glibc's helpers goes to the call above them. */
#include "collector/naming/system_calls.h"
#include "collector/target.h"

#define UNNAMED "libc.so.6+0x8f620"

static const struct {
    size_t helpers;
    const char *innermost_first[6];
} stacks[] = {
    {3, {"__syscall_cancel_arch", "__internal_syscall_cancel", "__syscall_cancel", "read"}},
    {1, {"__internal_syscall_cancel", "__futex_abstimed_wait_common", "sem_wait"}},
    {2, {UNNAMED, UNNAMED, "write", "_IO_file_write"}},
    {0, {"read"}},
    {0, {"__syscall_cancel"}},
    {0, {UNNAMED, "malloc"}},
    {0, {"libdb.so+0x1000", "read"}},
    {0, {UNNAMED, UNNAMED, UNNAMED, UNNAMED, "read"}},
};

static const char *name_of(size_t index, const void *names)
{
    return ((const char *const *)names)[index];
}

START_TEST(only_helpers_under_a_known_call_are_left_out)
{
    ck_assert_uint_eq(hc_system_call_helpers(name_of, stacks[_i].innermost_first),
                      stacks[_i].helpers);
}

START_TEST(a_profile_shows_the_call_and_not_its_helper)
{
    struct outcome run =
        shell("echo 'void __syscall_cancel(void) { for (int i = 0; i < 1e8; i++); }' "
              "'void fetch(void) { __syscall_cancel(); }' "
              "'int main(void) { fetch(); }' | cc -o calls -x c - && " RUN
              "--jitlog log -- ./calls && \"$HOTCHARGE\" export --format folded log");

    assert_contains(run.out, "main;fetch ");
    ck_assert_int_eq(occurrences(run.out, "__syscall_cancel"), 0);
}

TEST_CASE("system_calls")
{
    tcase_add_test(tests, a_profile_shows_the_call_and_not_its_helper);
    tcase_add_loop_test(tests, only_helpers_under_a_known_call_are_left_out, 0,
                        G_N_ELEMENTS(stacks));
}
