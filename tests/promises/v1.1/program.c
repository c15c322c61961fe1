/*
 * program.c - a host that makes the calls that release 1.1 added, against the header beside it.
 * Every later library must run it as it is, and every later header must compile it.
 */
#include <hotcharge.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REQUIRE(condition) ((condition) ? (void)0 : fail(#condition, __LINE__))
#define IS(expression, type) _Static_assert(_Generic(expression, __typeof__(type) : 1), #expression)
#define FIELD(name, field, type, offset)                                                           \
    IS(((struct name *)0)->field, type);                                                           \
    _Static_assert(offsetof(struct name, field) == (offset), #name "." #field)

IS((hotcharge_cold_fn)0, void (*)(hotcharge_compile, hotcharge_code, void *, void *));
IS(&HOTCHARGE_VERSION[0], char *);

FIELD(hotcharge_stats, interpreted_ms, double, 0);
FIELD(hotcharge_stats, compiled_ms, double, 8);
FIELD(hotcharge_stats, saving_ms, double, 16);
FIELD(hotcharge_stats, line, int64_t, 24);
FIELD(hotcharge_stats, total_ms, double, 32);
FIELD(hotcharge_trigger, line, int64_t, 40);
FIELD(hotcharge_trigger, interpreted_ms, double, 48);
FIELD(hotcharge_trigger, compiled_ms, double, 56);
FIELD(hotcharge_trigger, saving_ms, double, 64);

_Static_assert(HOTCHARGE_VERSION_MAJOR == 1 && HOTCHARGE_VERSION_MINOR >= 1 &&
                   HOTCHARGE_VERSION_PATCH >= 0,
               "version");
_Static_assert(HOTCHARGE_FRAMES_SCRIPT == 2, "frames");
_Static_assert(HOTCHARGE_BY_PAYBACK == 2 && HOTCHARGE_BY_WARM_START == 3, "causes");

static hotcharge_code kernel;
static struct hotcharge_trigger latest;
static hotcharge_compile cold;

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

static enum hotcharge_verdict note_trigger(const struct hotcharge_trigger *trigger, void *unused)
{
    (void)unused;
    latest = *trigger;
    return HOTCHARGE_DONE;
}

static void note_cold(hotcharge_compile compiled, hotcharge_code code, void *data, void *arg)
{
    REQUIRE(code == kernel && !data && arg == &cold);
    cold = compiled;
}

static void sources(void)
{
    hotcharge_code script = 0;
    hotcharge_code same = 0;
    char file[16];
    int line = 0;

    REQUIRE(hotcharge_code_of_script("Shape.area", "demo.py", 9, &script) == 0);
    REQUIRE(hotcharge_code_of_script("Shape.area", "demo.py", 9, &same) == 0 && same == script);
    REQUIRE(hotcharge_code_source(script, file, sizeof file, &line) >= 0);
    REQUIRE(strcmp(file, "demo.py") == 0 && line == 9);
    REQUIRE(hotcharge_code_unregister(script) == -EINVAL);
}

static void payback(void)
{
    struct hotcharge_stats stats;

    REQUIRE(get("cost") == 0 && get("horizon") == 2);
    REQUIRE(hotcharge_code_register("kernel", "demo.vm", 10, &kernel) == 0);
    REQUIRE(hotcharge_code_set_cost(kernel, -1) == -EINVAL);
    REQUIRE(hotcharge_code_set_cost(kernel, 50) == 0);
    REQUIRE(hotcharge_on_trigger(note_trigger, NULL, HOTCHARGE_ON_POLL) == 0);
    REQUIRE(hotcharge_charge(&kernel, 1, 1) == 0 && hotcharge_poll() == 0);
    for (int i = 1; i < 1000; i++)
        REQUIRE(hotcharge_charge(&kernel, 1, 1) == 0);
    REQUIRE(hotcharge_poll() == 1 && latest.code == kernel);
    REQUIRE(latest.cause == HOTCHARGE_BY_PAYBACK && latest.saving_ms > 0);
    REQUIRE(hotcharge_code_stats(kernel, &stats, sizeof stats) == 0);
    REQUIRE(stats.interpreted_ms > 999 && stats.interpreted_ms < 1001 && stats.compiled_ms == 0);
}

static void cold_code(void)
{
    hotcharge_compile attempt = 0;
    double ms = -1;

    REQUIRE(hotcharge_compile_begin(kernel, &attempt) == 0);
    REQUIRE(hotcharge_compile_time(attempt, &ms) == -EINVAL);
    REQUIRE(hotcharge_compile_finish(attempt) == 0);
    REQUIRE(hotcharge_compile_finish(attempt) == -EALREADY);
    REQUIRE(hotcharge_compile_time(attempt, &ms) == 0 && ms == 0);
    REQUIRE(hotcharge_on_cold(note_cold, &cold, 0.02) == 0);
    REQUIRE(hotcharge_start() == 0 && hotcharge_threads_find() == 0);
    while (!cold)
        hotcharge_poll();
    REQUIRE(cold == attempt && hotcharge_stop() == 0 && hotcharge_on_cold(NULL, NULL, 1) == 0);
}

static void warm_start(void)
{
    FILE *list = fopen("list.warm", "w");
    hotcharge_code code = 0;

    REQUIRE(list && fputs("# hotcharge warm list\nearly\tdemo.vm\t20\t300\n", list) >= 0);
    REQUIRE(fclose(list) == 0 && hotcharge_warm_start("list.warm") == 1);
    REQUIRE(hotcharge_code_register("early", "demo.vm", 20, &code) == 0);
    REQUIRE(hotcharge_poll() >= 1 && latest.code == code);
    REQUIRE(latest.cause == HOTCHARGE_BY_WARM_START);
}

static void recordings(void)
{
    int recording = hotcharge_record_begin("block.jitlog");

    REQUIRE(recording > 0 && hotcharge_record_end(recording) == 0);
    REQUIRE(hotcharge_record_end(recording) == -ENOENT && access("block.jitlog", R_OK) == 0);
}

int main(void)
{
    sources();
    payback();
    cold_code();
    warm_start();
    recordings();
    return EXIT_SUCCESS;
}
