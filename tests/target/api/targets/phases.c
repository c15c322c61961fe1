/*
 * phases.c - two phases, each with one function that takes 40% of the time and twelve that take 5%.
 * Prints, as JSON, how long each hot function took to fire and how many cold ones fired.
 */
#include "hotcharge.h"
#include "support/target.h"

/* Long enough for the first function's charge to be in the second's way. */
enum { FIRST_PHASE_MS = 1000, PATIENCE_MS = 3000 };

#define FOUR(make, prefix) make(prefix##a) make(prefix##b) make(prefix##c) make(prefix##d)
#define EACH_COLD(make) FOUR(make, cold_a) FOUR(make, cold_b) FOUR(make, cold_c)
#define LISTED(name) name,

EACH_COLD(BURNER)
BURNER(first_hot)
BURNER(second_hot)

static const char *awaited;
static double fired_at;
static int cold_firings;

static enum hotcharge_verdict note(const struct hotcharge_trigger *trigger, void *unused)
{
    char name[64];

    (void)unused;
    REQUIRE(hotcharge_code_name(trigger->code, name, sizeof name) > 0);
    if (strcmp(name, awaited) == 0)
        fired_at = thread_ms();
    cold_firings += strncmp(name, "cold", strlen("cold")) == 0;
    return HOTCHARGE_DONE;
}

/* Returns the CPU time that `hot` took to fire. */
static double run_phase(void (*hot)(double), const char *name, double least_ms)
{
    static void (*const cold[])(double) = {EACH_COLD(LISTED)};
    const double began = thread_ms();

    awaited = name;
    fired_at = 0;
    while (fired_at == 0 || thread_ms() < began + least_ms) {
        REQUIRE(thread_ms() < began + PATIENCE_MS);
        (drand48() < 0.4 ? hot : cold[lrand48() % (sizeof cold / sizeof *cold)])(0.1);
        hotcharge_poll();
    }
    return fired_at - began;
}

int main(void)
{
    srand48(1);
    REQUIRE(hotcharge_on_trigger(note, NULL, HOTCHARGE_ON_POLL) == 0 && hotcharge_start() == 0);

    double first_ms = run_phase(first_hot, "first_hot", FIRST_PHASE_MS);
    double second_ms = run_phase(second_hot, "second_hot", 0);
    printf("{\"first_ms\": %.0f, \"second_ms\": %.0f, \"cold_firings\": %d}\n", first_ms, second_ms,
           cold_firings);
    return 0;
}
