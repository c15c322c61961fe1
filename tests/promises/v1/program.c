/*
 * program.c - a host written against the first release's header, which is beside it. Every later
 * library must run it as it is, and every later header must compile it.
 */
#include <hotcharge.h>

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REQUIRE(condition) ((condition) ? (void)0 : fail(#condition, __LINE__))
#define IS(expression, type) _Static_assert(_Generic(expression, __typeof__(type) : 1), #expression)
#define FIELD(name, field, type, offset)                                                           \
    IS(((struct name *)0)->field, type);                                                           \
    _Static_assert(offsetof(struct name, field) == (offset), #name "." #field)

IS((hotcharge_code)0, uint64_t);
IS((hotcharge_compile)0, uint64_t);
IS((hotcharge_logger_fn)0, void (*)(const char *, void *));
IS((hotcharge_safepoint_fn)0, void (*)(void *));
IS((hotcharge_trigger_fn)0, enum hotcharge_verdict (*)(const struct hotcharge_trigger *, void *));

FIELD(hotcharge_entry, code, hotcharge_code, 0);
FIELD(hotcharge_entry, charge, double, 8);
FIELD(hotcharge_entry, share, double, 16);
FIELD(hotcharge_frame, code, hotcharge_code, 0);
FIELD(hotcharge_frame, line, int64_t, 8);
FIELD(hotcharge_stack, frames, struct hotcharge_frame *, 0);
FIELD(hotcharge_stack, capacity, size_t, 8);
FIELD(hotcharge_stack, depth, size_t, 16);
FIELD(hotcharge_trigger, code, hotcharge_code, 0);
FIELD(hotcharge_trigger, charge, double, 8);
FIELD(hotcharge_trigger, share, double, 16);
FIELD(hotcharge_trigger, data, void *, 24);
FIELD(hotcharge_trigger, cause, enum hotcharge_cause, 32);

/* A trigger is the library's, and may grow. */
_Static_assert(sizeof(struct hotcharge_entry) == 24, "entry");
_Static_assert(sizeof(struct hotcharge_frame) == 16, "frame");
_Static_assert(sizeof(struct hotcharge_stack) == 24, "stack");

_Static_assert(HOTCHARGE_FRAMES_NATIVE == 0 && HOTCHARGE_FRAMES_GUEST == 1, "frames");
_Static_assert(HOTCHARGE_BY_WATERMARK == 0 && HOTCHARGE_BY_BUDGET == 1, "causes");
_Static_assert(HOTCHARGE_REARM == 0 && HOTCHARGE_DONE == 1, "verdicts");
_Static_assert(HOTCHARGE_ON_THREAD == 0 && HOTCHARGE_ON_POLL == 1 && HOTCHARGE_IN_SIGNAL == 2,
               "deliveries");

static hotcharge_code inner;
static hotcharge_code outer;
static struct hotcharge_trigger latest;
static atomic_int firings;
static volatile sig_atomic_t owes;

__attribute__((noreturn)) static void fail(const char *condition, int line)
{
    fprintf(stderr, "line %d: %s\n", line, condition);
    exit(EXIT_FAILURE);
}

static double get(const char *name)
{
    double value = -1;

    REQUIRE(hotcharge_get(name, &value) == 0);
    return value;
}

static void count_message(const char *message, void *count)
{
    *(int *)count += strstr(message, "watermark") != NULL;
}

static void settings(void)
{
    int messages = 0;

    REQUIRE(get("watermark") == 0.09 && get("halflife") == 0.5 && get("parent2") == 0.5);
    REQUIRE(get("confidence") == 3 && get("budget") == 0 && get("unit") == 1 && get("total") == 0);
    REQUIRE(get("frames") == HOTCHARGE_FRAMES_NATIVE && get("hz") == 250 && get("top") == 10);
    REQUIRE(hotcharge_set("no such setting", 1) == -ENOENT);
    REQUIRE(hotcharge_set_logger(count_message, &messages) == 0);
    REQUIRE(hotcharge_set("watermark", 2) == -EINVAL && messages == 1);
    REQUIRE(hotcharge_set_logger(NULL, NULL) == 0);
    REQUIRE(hotcharge_set("halflife", 0) == 0 && hotcharge_set("confidence", 0) == 0);
}

static void code_objects(void)
{
    hotcharge_code stale = 0;
    void *data = NULL;
    char name[4];

    REQUIRE(hotcharge_code_register("inner", "a.vm", 1, &inner) == 0);
    REQUIRE(hotcharge_code_register("outer", NULL, 0, &outer) == 0);
    REQUIRE(hotcharge_code_name(inner, name, sizeof name) == 5 && strcmp(name, "inn") == 0);
    REQUIRE(hotcharge_code_set_data(inner, &inner) == 0);
    REQUIRE(hotcharge_code_get_data(inner, &data) == 0 && data == &inner);
    REQUIRE(hotcharge_code_register("stale", NULL, 0, &stale) == 0);
    REQUIRE(hotcharge_code_unregister(stale) == 0);
    REQUIRE(hotcharge_charge(&stale, 1, 1) == -ENOENT);
}

static void ledger(void)
{
    struct hotcharge_entry top[3];

    REQUIRE(hotcharge_charge((hotcharge_code[]){inner, outer}, 2, 8) == 0 && get("total") == 10);
    REQUIRE(hotcharge_top(top, 3) == 2 && hotcharge_dump(NULL, 0) == 2);
    REQUIRE(top[0].code == inner && top[0].charge == 8 && top[0].share == 0.8);
    REQUIRE(top[1].code == outer && top[1].charge == 2 && top[1].share == 0.2);
    REQUIRE(hotcharge_reset() == 0 && hotcharge_top(top, 3) == 0);
}

static enum hotcharge_verdict note_trigger(const struct hotcharge_trigger *trigger, void *verdict)
{
    latest = *trigger;
    firings++;
    return *(enum hotcharge_verdict *)verdict;
}

static void triggers(void)
{
    static enum hotcharge_verdict verdict = HOTCHARGE_DONE;

    REQUIRE(hotcharge_on_trigger(note_trigger, &verdict, HOTCHARGE_ON_POLL) == 0);
    REQUIRE(hotcharge_charge(&inner, 1, 4) == 0 && firings == 0 && hotcharge_poll() == 1);
    REQUIRE(latest.code == inner && latest.charge == 4 && latest.share == 1);
    REQUIRE(latest.data == &inner && latest.cause == HOTCHARGE_BY_WATERMARK);
    REQUIRE(hotcharge_charge(&inner, 1, 4) == 0 && hotcharge_poll() == 0);
    REQUIRE(hotcharge_code_rearm(inner) == 0);
    REQUIRE(hotcharge_charge(&inner, 1, 4) == 0 && hotcharge_poll() == 1);

    verdict = HOTCHARGE_REARM;
    REQUIRE(hotcharge_on_trigger(note_trigger, &verdict, HOTCHARGE_IN_SIGNAL) == 0);
    REQUIRE(hotcharge_charge(&inner, 1, 40) == 0 && firings == 3);
    REQUIRE(hotcharge_charge(&inner, 1, 40) == 0 && firings == 4);
    REQUIRE(hotcharge_code_set_watermark(inner, 1) == 0);
    REQUIRE(hotcharge_charge(&inner, 1, 40) == 0 && firings == 4);

    REQUIRE(hotcharge_set("watermark", 1) == 0 && hotcharge_set("budget", 5) == 0);
    REQUIRE(hotcharge_on_trigger(note_trigger, &verdict, HOTCHARGE_ON_THREAD) == 0);
    REQUIRE(hotcharge_charge(&outer, 1, 6) == 0);
    while (firings == 4)
        usleep(1000);
    REQUIRE(latest.code == outer && latest.cause == HOTCHARGE_BY_BUDGET);
    REQUIRE(hotcharge_on_trigger(NULL, NULL, HOTCHARGE_ON_POLL) == 0);
}

static void compiles(void)
{
    static const char code[2][16];
    hotcharge_compile first = 0;
    hotcharge_compile second = 0;

    REQUIRE(hotcharge_compile_begin(inner, &first) == 0);
    REQUIRE(hotcharge_compile_done(first, code[0], sizeof code[0]) == 0);
    REQUIRE(hotcharge_compile_decline(first, "too late") == -EALREADY);
    REQUIRE(hotcharge_compile_begin(inner, &second) == 0);
    REQUIRE(hotcharge_compile_replace(second, code[1], sizeof code[1], first) == 0);
    REQUIRE(hotcharge_compile_free(first) == 0 && hotcharge_compile_free(second) == 0);
    REQUIRE(hotcharge_compile_begin(outer, &first) == 0);
    REQUIRE(hotcharge_compile_decline(first, NULL) == 0);
    REQUIRE(hotcharge_compile_free(first) == -ENOENT);
}

static void require_inner_under_outer(void)
{
    struct hotcharge_entry top[3];

    REQUIRE(hotcharge_top(top, 3) == 2 && top[0].code == inner && top[1].code == outer);
    REQUIRE(top[0].share > 0.799 && top[0].share < 0.801);
}

/* The inline calls are compiled into the host, so the library must go on reading what they write.
 */
static void shadow_stack(void)
{
    struct hotcharge_frame frames[2];
    struct hotcharge_stack stack = {frames, 2, 0};

    for (int i = 0; i < 3; i++)
        hotcharge_stack_push(&stack, outer);
    REQUIRE(stack.depth == 3);
    hotcharge_stack_cut(&stack, 2);
    hotcharge_stack_pop(&stack);
    hotcharge_stack_push(&stack, inner);
    hotcharge_stack_set_line(&stack, 7);
    REQUIRE(stack.depth == 2 && frames[1].code == inner && frames[1].line == 7);

    REQUIRE(hotcharge_set("frames", HOTCHARGE_FRAMES_GUEST) == 0 && hotcharge_reset() == 0);
    REQUIRE(hotcharge_stack_use(&stack) == 0 && hotcharge_start() == 0);
    REQUIRE(hotcharge_thread_attach() == 0 && hotcharge_set("hz", 100) == -EBUSY);
    while (get("total") == 0)
        continue;
    REQUIRE(hotcharge_stop() == 0 && hotcharge_stack_use(NULL) == 0);
    require_inner_under_outer();
}

static void request_payment(void *unused)
{
    (void)unused;
    owes = 1;
}

static void safepoints(void)
{
    REQUIRE(hotcharge_reset() == 0 && hotcharge_safepoint_use(request_payment, NULL) == 0);
    REQUIRE(hotcharge_start() == 0);
    while (!owes)
        continue;
    REQUIRE(hotcharge_safepoint_pay((struct hotcharge_frame[]){{inner, 7}, {outer, 0}}, 2) > 0);
    REQUIRE(hotcharge_safepoint_use(NULL, NULL) == 0 && hotcharge_stop() == 0);
    REQUIRE(hotcharge_stop() == -EINVAL);
    require_inner_under_outer();
}

int main(void)
{
    settings();
    code_objects();
    ledger();
    triggers();
    compiles();
    shadow_stack();
    safepoints();
    return EXIT_SUCCESS;
}
