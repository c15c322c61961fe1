/* states.c - another process's list of thread states, which it changes as we read it. */
#include "stacks/python/mixed_stack.h"
#include "support/support.h"

enum { STATES = 5, MOST_VISITS = 3 * STATES, WORDS = 64 };

static const void *bytes_in_place(struct hc_memory *memory G_GNUC_UNUSED, uintptr_t address,
                                  size_t size G_GNUC_UNUSED)
{
    return (const void *)address;
}

static void count(const struct hc_python_state *state G_GNUC_UNUSED, void *visits)
{
    ++*(int *)visits;
}

/* Each visit may follow thousands of frames. */
START_TEST(a_loop_of_states_is_soon_left)
{
    static uintptr_t runtime[WORDS], python[WORDS], states[STATES][WORDS];
    struct hc_interpreter interpreter = {.minor_version = 12, .runtime = (uintptr_t)runtime};
    struct hc_memory memory = {.bytes_at = bytes_in_place};
    struct hc_python_reader reader = {.memory = &memory, .interpreter = &interpreter};
    const uint16_t *offsets = interpreter.offsets;
    int visits = 0;

    hc_python_layout_of(interpreter.minor_version, interpreter.offsets);
    runtime[offsets[HC_PY_RUNTIME_INTERPRETERS] / sizeof *runtime] = (uintptr_t)python;
    python[offsets[HC_PY_INTERPRETER_THREADS] / sizeof *runtime] = (uintptr_t)states[0];
    for (int i = 0; i < STATES; i++)
        states[i][offsets[HC_PY_THREAD_NEXT] / sizeof *runtime] =
            (uintptr_t)states[i + 1 < STATES ? i + 1 : 1];
    hc_python_list_states(&reader, count, &visits);
    ck_assert_int_ge(visits, STATES);
    ck_assert_int_lt(visits, MOST_VISITS);
}

TEST_CASE("states")
{
    tcase_add_test(tests, a_loop_of_states_is_soon_left);
}
