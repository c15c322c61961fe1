/*
 * objects SIGNAL LIVE RUNNING - times the handler with LIVE code objects, each with some charge.
 * The shadow stack is drawn again and again from RUNNING of them.
 */
#include "hotcharge.h"
#include "probe.h"
#include "stopwatch.h"

static hotcharge_code make_charged_object(long index)
{
    char name[32];
    hotcharge_code code;

    snprintf(name, sizeof name, "function_%ld", index);
    REQUIRE(hotcharge_code_register(name, "program", 1, &code) == 0);
    REQUIRE(hotcharge_charge(&code, 1, 0.001) == 0);
    return code;
}

int main(int argc, char **argv)
{
    static struct hotcharge_frame frames[USUAL_DEPTH];
    static struct hotcharge_stack stack = {frames, USUAL_DEPTH, 0};

    REQUIRE(argc == 4);
    const long live = number_argument(argv[2]);
    const long running = number_argument(argv[3]);
    REQUIRE(running > 0 && running <= live);

    hotcharge_code *codes = calloc(live, sizeof *codes);
    REQUIRE(codes && hotcharge_set("frames", HOTCHARGE_FRAMES_GUEST) == 0);
    for (long i = 0; i < live; i++)
        codes[i] = make_charged_object(i);

    srand48(1);
    hotcharge_stack_use(&stack);
    stopwatch_start((int)number_argument(argv[1]));
    while (!stopwatch_is_full()) {
        hotcharge_stack_cut(&stack, 0);
        while (stack.depth < USUAL_DEPTH)
            hotcharge_stack_push(&stack, codes[lrand48() % running * (live / running)]);
        churn();
    }
    stopwatch_print();
    free(codes);
    return 0;
}
