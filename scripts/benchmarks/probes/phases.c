/*
 * phases SEED - two phases of 1.5 s. In each, one function takes 40% of the time and twelve take
 * 5%. Prints how long each hot function took to fire, or the whole phase if it never did, and how
 * many cold ones fired. The settings come from the environment.
 */
#include "hotcharge.h"
#include "probe.h"

enum { PHASE_MS = 1500 };

#define FOUR(make, prefix) make(prefix##a) make(prefix##b) make(prefix##c) make(prefix##d)
#define EACH_COLD(make) FOUR(make, cold_a) FOUR(make, cold_b) FOUR(make, cold_c)
#define LISTED(name) name,

EACH_COLD(BURNER)
BURNER(hot_first)
BURNER(hot_second)

static const char *awaited;
static double fired_at_ms;
static int wrong_firings;

static enum hotcharge_verdict note(const struct hotcharge_trigger *trigger, void *unused)
{
    const double now_ms = thread_ms();
    char name[64];

    (void)unused;
    REQUIRE(hotcharge_code_name(trigger->code, name, sizeof name) > 0);
    if (strcmp(name, awaited) == 0)
        fired_at_ms = now_ms;
    wrong_firings += strncmp(name, "cold", strlen("cold")) == 0;
    return HOTCHARGE_DONE;
}

static double time_to_fire(void (*hot)(double), const char *name)
{
    static void (*const cold[])(double) = {EACH_COLD(LISTED)};
    const double began_ms = thread_ms();

    awaited = name;
    fired_at_ms = began_ms + PHASE_MS;
    while (thread_ms() < began_ms + PHASE_MS) {
        (drand48() < 0.4 ? hot : cold[lrand48() % (sizeof cold / sizeof *cold)])(0.1);
        hotcharge_poll();
    }
    return fired_at_ms - began_ms;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    srand48(number_argument(argv[1]));
    REQUIRE(hotcharge_on_trigger(note, NULL, HOTCHARGE_ON_POLL) == 0 && hotcharge_start() == 0);

    const double first_ms = time_to_fire(hot_first, "hot_first");
    const double second_ms = time_to_fire(hot_second, "hot_second");
    printf("{\"first_ms\": %.1f, \"second_ms\": %.1f, \"wrong\": %d}\n", first_ms, second_ms,
           wrong_firings);
    return 0;
}
