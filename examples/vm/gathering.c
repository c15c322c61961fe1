/* gathering.c - the functions that wait for company. */
#include "gathering.h"

#include "compiler.h"
#include "queue.h"

#include <time.h>

/* A saving is a forecast. It lapses after this much CPU time, unless its function fires again. */
#define LAPSE_MS 100

struct candidate {
    struct function *function;
    double saving_ms;
    double fired_at_ms;
};

/* Oldest first. */
static struct candidate candidates[MAX_BATCH];
static int count;

/* Takes out `f` and those that have lapsed. Returns what f had saved before its cost, or 0. */
static double take_out(const struct function *f, double now_ms)
{
    double gain_ms = 0;
    int kept = 0;

    for (int i = 0; i < count; i++) {
        if (candidates[i].function == f)
            gain_ms = candidates[i].saving_ms + compiler_cost_ms(f);
        else if (now_ms - candidates[i].fired_at_ms < LAPSE_MS)
            candidates[kept++] = candidates[i];
    }
    count = kept;
    return gain_ms;
}

static void send_batch(void)
{
    struct function *batch[MAX_BATCH];

    for (int i = 0; i < count; i++) {
        batch[i] = candidates[i].function;
        batch[i]->is_requested = true;
    }
    queue_add(batch, count, TIER_BEST);
    count = 0;
}

void gathering_add(struct function *f, double saving_ms)
{
    double now_ms = 1000.0 * clock() / CLOCKS_PER_SEC;
    double total_ms = 0;

    saving_ms += take_out(f, now_ms);
    candidates[count++] = (struct candidate){f, saving_ms, now_ms};
    for (int i = 0; i < count; i++)
        total_ms += candidates[i].saving_ms;
    if (total_ms >= COMPILER_RUN_MS || count == MAX_BATCH)
        send_batch();
}
