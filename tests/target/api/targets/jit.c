/* jit.c - runs code from anonymous memory, as a JIT would, and checks whom it charges. */
#include "support/target.h"

#include <hotcharge.h>
#include <sys/mman.h>

/* Position-independent, and with no call, so that a copy of it runs anywhere. */
__attribute__((section("copied"))) KEEP static void count_down(long steps)
{
#ifndef FRAMELESS
    __asm__ volatile("" : : "r"(__builtin_frame_address(0)));
#endif
    while (steps--)
        __asm__ volatile("");
}

extern const char __start_copied[], __stop_copied[];

static hotcharge_code function;
static hotcharge_code caller;
static hotcharge_compile attempt;
static void (*compiled)(long);

static void compile(void)
{
    size_t size = __stop_copied - __start_copied;
    char *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    REQUIRE(memory != MAP_FAILED);
    memcpy(memory, __start_copied, size);
    __builtin___clear_cache(memory, memory + size);
    compiled = (void (*)(long))memory;
    REQUIRE(hotcharge_code_register("function", "a.vm", 1, &function) == 0);
    REQUIRE(hotcharge_code_register("caller", "a.vm", 9, &caller) == 0);
    REQUIRE(hotcharge_compile_begin(function, &attempt) == 0);
    REQUIRE(hotcharge_compile_done(attempt, memory, size) == 0);
}

KEEP static void enter_compiled(void (*at_safepoint)(void))
{
    REQUIRE(hotcharge_start() == 0);
    for (double end = thread_ms() + 300; thread_ms() < end;) {
        compiled(2000000);
        if (at_safepoint)
            at_safepoint();
    }
    REQUIRE(hotcharge_stop() == 0);
}

/* The function has most of each sample, once, and its caller has a quarter of that. */
static void require_charged_under(const char *caller_name)
{
    struct hotcharge_entry top[2];
    char name[64];

    REQUIRE(hotcharge_top(top, 2) == 2 && top[0].code == function);
    REQUIRE(top[0].share > 0.65 && top[0].share < 0.81);
    REQUIRE(hotcharge_code_name(top[1].code, name, sizeof name) > 0 &&
            strcmp(name, caller_name) == 0);
}

static void native_frames(void)
{
    compile();
    enter_compiled(NULL);
    require_charged_under("enter_compiled");
}

static void run_on_shadow_stack(size_t depth)
{
    static struct hotcharge_frame frames[2];
    static struct hotcharge_stack stack = {frames, 2, 0};

    compile();
    hotcharge_set("frames", HOTCHARGE_FRAMES_GUEST);
    hotcharge_stack_use(&stack);
    hotcharge_stack_push(&stack, caller);
    hotcharge_stack_push(&stack, function);
    hotcharge_stack_cut(&stack, depth);
    enter_compiled(NULL);
    require_charged_under("caller");
}

static void with_own_shadow_frame(void)
{
    run_on_shadow_stack(2);
}

static void without_own_shadow_frame(void)
{
    run_on_shadow_stack(1);
}

static void ignore_request(void *unused)
{
    (void)unused;
}

static void pay_as_caller(void)
{
    REQUIRE(hotcharge_safepoint_pay(&(struct hotcharge_frame){caller, 10}, 1) >= 0);
}

static void at_safepoints(void)
{
    compile();
    hotcharge_set("frames", HOTCHARGE_FRAMES_GUEST);
    REQUIRE(hotcharge_safepoint_use(ignore_request, NULL) == 0);
    enter_compiled(pay_as_caller);
    require_charged_under("caller");
}

/* Ten times as much code as the ring holds. */
static void burst(void)
{
    static char memory[2000][20000];

    REQUIRE(hotcharge_code_register("function", "a.vm", 1, &function) == 0);
    for (size_t i = 0; i < sizeof memory / sizeof *memory; i++) {
        REQUIRE(hotcharge_compile_begin(function, &attempt) == 0);
        REQUIRE(hotcharge_compile_done(attempt, memory[i], sizeof *memory) == 0);
    }
}

int main(int argc, char **argv)
{
    static const struct target_case cases[] = {
        {"native_frames", native_frames},
        {"with_own_shadow_frame", with_own_shadow_frame},
        {"without_own_shadow_frame", without_own_shadow_frame},
        {"at_safepoints", at_safepoints},
        {"burst", burst},
        {NULL, NULL},
    };

    return run_case(cases, argc, argv);
}
