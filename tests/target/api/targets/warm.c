/*
 * warm.c - a host with one compile that pays, one that does not, and one that is declined. It
 * prints what a warm start fires. An argument is given to hotcharge_warm_start().
 */
#include <hotcharge.h>

#include <stdio.h>
#include <time.h>

static const char *const names[] = {"# pays\t\\x41 ", "wasted", "declined"};
static const char machine_code[2][16];

static void spin(long ms)
{
    for (clock_t end = clock() + ms * (CLOCKS_PER_SEC / 1000); clock() < end;)
        for (volatile int i = 0; i < 100000; i++)
            continue;
}

static enum hotcharge_verdict on_trigger(const struct hotcharge_trigger *trigger, void *unused)
{
    (void)unused;
    if (trigger->cause == HOTCHARGE_BY_WARM_START)
        printf("[%s]", (const char *)trigger->data);
    return HOTCHARGE_DONE;
}

int main(int argc, char **argv)
{
    struct hotcharge_frame frames[1];
    struct hotcharge_stack stack = {frames, 1, 0};

    if (argc > 1)
        hotcharge_warm_start(argv[1]);
    hotcharge_set("frames", HOTCHARGE_FRAMES_GUEST);
    hotcharge_stack_use(&stack);
    hotcharge_on_trigger(on_trigger, NULL, HOTCHARGE_ON_POLL);
    hotcharge_start();
    for (int i = 0; i < 3; i++) {
        hotcharge_code code = 0;
        hotcharge_compile attempt = 0;

        hotcharge_code_register(names[i], "a.vm", 7, &code);
        hotcharge_code_set_data(code, (void *)names[i]);
        hotcharge_poll();
        hotcharge_stack_push(&stack, code);
        spin(i == 0 ? 100 : 10);
        hotcharge_stack_pop(&stack);
        hotcharge_compile_begin(code, &attempt);
        spin(i == 1 ? 60 : 0);
        if (i == 2)
            hotcharge_compile_decline(attempt, NULL);
        else
            hotcharge_compile_done(attempt, machine_code[i], sizeof machine_code[i]);
    }
    return hotcharge_stack_use(NULL);
}
