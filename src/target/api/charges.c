/* charges.c - reading the ledger, clearing it, and charging it by hand. */
#include "hotcharge.h"

#include "channel/records.h"
#include "target/base/compiled.h"
#include "target/common/waiting.h"
#include "target/sampler/sample.h"
#include "target/session/delivery.h"
#include "target/session/startup.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { FRAMES_ON_STACK = 32 };

static int by_falling_charge(const void *first, const void *second)
{
    const struct hotcharge_entry *a = first;
    const struct hotcharge_entry *b = second;

    if (a->charge != b->charge)
        return a->charge < b->charge ? 1 : -1;
    return (a->code > b->code) - (a->code < b->code);
}

/* Returns how many objects have more than `least_share`, having written those that fit. */
static int gather(struct hotcharge_entry *entries, int room, double least_share)
{
    const struct hc_ledger *ledger = hc_own_ledger_lock();
    int count = 0;

    for (struct hc_object_state *object = NULL; (object = hc_object_after(object));) {
        double share = hc_ledger_share_of(ledger, &object->account);

        if (share > least_share && count++ < room)
            entries[count - 1] = (struct hotcharge_entry){
                object->code, hc_ledger_charge_of(ledger, &object->account), share};
    }
    hc_own_ledger_unlock();
    return count;
}

/* Allocates only with the ledger unlocked: fork() may hold the allocator while it waits for it. */
static int rank(struct hotcharge_entry *out, int capacity, double least_share)
{
    if (capacity < 0 || (capacity > 0 && !out))
        return -EINVAL;
    hc_startup();

    struct hotcharge_entry *entries = out;
    int room = capacity;
    int count = 0;
    while ((count = gather(entries, room, least_share)) > room && capacity > 0) {
        if (entries != out)
            free(entries);
        room = 2 * count;
        entries = malloc(room * sizeof *entries);
        if (!entries)
            return -ENOMEM;
    }
    if (capacity > 0)
        qsort(entries, count, sizeof *entries, by_falling_charge);
    if (entries != out) {
        memcpy(out, entries, MIN(count, capacity) * sizeof *out);
        free(entries);
    }
    return count;
}

int hotcharge_top(struct hotcharge_entry *out, int capacity)
{
    int count = rank(out, capacity, HC_LEAST_TOP_SHARE);

    return count < 0 ? count : MIN(count, capacity);
}

int hotcharge_dump(struct hotcharge_entry *out, int capacity)
{
    return rank(out, capacity, 0);
}

int hotcharge_reset(void)
{
    hc_startup();
    hc_own_ledger_lock();
    hc_own_ledger_reset();
    hc_own_ledger_unlock();
    return 0;
}

static int charge_codes(const hotcharge_code *codes, struct hc_frame *frames, int depth, double ms)
{
    int error = 0;

    hc_own_ledger_lock();
    for (int k = 0; k < depth && !error; k++) {
        const struct hc_object_state *object = hc_object_find(codes[k]);

        if (object) {
            frames[k] = object->frame;
            hc_compiled_mark_finished(&frames[k]);
        } else {
            error = ENOENT;
        }
    }
    if (!error && !hc_own_ledger_charge(frames, depth, ms))
        error = ERANGE;
    hc_own_ledger_unlock();
    return error;
}

static void log_charge(const struct hc_frame *frames, int depth, bool is_cut, double ms)
{
    struct hc_taken_sample sample = {
        .reading = {1, (uint64_t)MIN(ms * 1e6, HC_LONGEST_CHARGE_NS)},
        .innermost_first = frames,
        .depth = depth,
        .end = is_cut ? HC_STACK_TOO_DEEP : HC_STACK_WHOLE,
        .is_by_hand = true,
    };

    hc_sample_log(&sample);
    hc_sample_time_compiled(&sample);
}

int hotcharge_charge(const hotcharge_code *innermost_first, int depth, double ms)
{
    if (!innermost_first || depth < 1 || !isfinite(ms) || ms < 0)
        return -EINVAL;
    hc_startup();

    struct hc_frame few_frames[FRAMES_ON_STACK];
    int kept = MIN(depth, HC_MOST_FRAMES);
    struct hc_frame *frames = kept <= FRAMES_ON_STACK ? few_frames : malloc(kept * sizeof *frames);
    int error = frames ? charge_codes(innermost_first, frames, kept, ms) : ENOMEM;

    if (!error && ms > 0)
        log_charge(frames, kept, kept < depth, ms);
    if (frames != few_frames)
        free(frames);
    hc_deliver_pending(HOTCHARGE_IN_SIGNAL);
    return -error;
}
