/* api_ledger.c - reading the ledger, clearing it, and charging it by hand. */
#include "hotcharge.h"

#include "target/library/delivery.h"
#include "target/library/startup.h"
#include "target/library/waiting.h"
#include "target/sampler/objects.h"
#include "target/sampler/sample.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { FRAMES_ON_STACK = 32 };

/* The log counts nanoseconds in 64 bits; a sample of more than a day is logged as one. */
static const double LONGEST_LOGGED_TICKS = 86400e3;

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
    const struct hc_ledger *ledger = hc_books_open();
    int count = 0;

    for (struct hc_object *object = NULL; (object = hc_object_after(object));) {
        double share = hc_ledger_share_of(ledger, &object->account);

        if (share > least_share && count++ < room)
            entries[count - 1] = (struct hotcharge_entry){
                object->code, hc_ledger_charge_of(ledger, &object->account), share};
    }
    hc_books_close();
    return count;
}

/* Allocates only with the books closed: fork() may hold the allocator while it waits for them. */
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
    hc_books_open();
    hc_books_reset();
    hc_books_close();
    return 0;
}

static int charge_codes(const hotcharge_code *codes, struct hc_frame *frames, int depth,
                        double ticks)
{
    int error = 0;

    hc_books_open();
    for (int k = 0; k < depth && !error; k++) {
        const struct hc_object *object = hc_object_find(codes[k]);

        if (object)
            frames[k] = object->frame;
        else
            error = ENOENT;
    }
    if (!error && !hc_books_charge(frames, depth, ticks))
        error = ERANGE;
    hc_books_close();
    return error;
}

static void log_charge(const struct hc_frame *frames, int depth, bool is_cut, double ticks)
{
    double logged_ticks = MIN(ticks, LONGEST_LOGGED_TICKS);

    hc_sample_log(&(struct hc_sample){{1, (uint64_t)(logged_ticks * 1e6)},
                                      frames,
                                      depth,
                                      is_cut ? HC_STACK_TOO_DEEP : HC_STACK_WHOLE});
}

int hotcharge_charge(const hotcharge_code *innermost_first, int depth, double ticks)
{
    if (!innermost_first || depth < 1 || !isfinite(ticks) || ticks < 0)
        return -EINVAL;
    hc_startup();

    struct hc_frame few_frames[FRAMES_ON_STACK];
    int kept = MIN(depth, HC_MOST_FRAMES);
    struct hc_frame *frames = kept <= FRAMES_ON_STACK ? few_frames : malloc(kept * sizeof *frames);
    int error = frames ? charge_codes(innermost_first, frames, kept, ticks) : ENOMEM;

    if (!error && ticks > 0)
        log_charge(frames, kept, kept < depth, ticks);
    if (frames != few_frames)
        free(frames);
    hc_deliver_pending(HOTCHARGE_IN_SIGNAL);
    return -error;
}
