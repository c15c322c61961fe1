/* compile.c - a compile's life: begun, done or declined, replaced, freed. */
#include "hotcharge.h"

#include "stacks/arch/arch.h"
#include "target/api/compile_costs.h"
#include "target/api/places.h"
#include "target/base/compiled.h"
#include "target/base/sender.h"
#include "target/common/waiting.h"
#include "target/session/startup.h"
#include "target/triggers/cold.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { LONGEST_REASON = 1024, CODE_BYTES_A_RECORD = 32 * 1024 };

int hotcharge_compile_begin(hotcharge_code code, hotcharge_compile *out)
{
    struct hc_object_state *attempt = NULL;

    if (!out)
        return -EINVAL;
    hc_startup();

    struct hc_open_attempt *open = hc_open_attempt_new();
    if (!open)
        return -ENOMEM;
    hc_own_ledger_lock();

    int error = hc_place_take(HC_FRAME_COMPILED, &attempt);
    const struct hc_object_state *origin = hc_object_find(code);
    if (!error && !origin) {
        hc_place_release(attempt);
        error = ENOENT;
    }
    if (!error) {
        attempt->origin = code;
        attempt->origin_frame = origin->frame;
        attempt->open = open;
        hc_open_attempt_begin(open);
        hc_object_publish(attempt);
        *out = attempt->code;
    }
    hc_own_ledger_unlock();
    if (error)
        hc_open_attempt_free(open);
    else /* now, as the object may be unregistered before the outcome is known */
        hc_send_descriptions(&(struct hc_frame){.address = code, .kind = HC_FRAME_REGISTERED}, 1);
    return -error;
}

/* Needs the ledger lock. Returns 0 or an errno value. */
static int find_open_attempt(hotcharge_compile id, struct hc_object_state **attempt)
{
    *attempt = hc_compile_find(id);
    return !*attempt ? ENOENT : (*attempt)->compiled ? EALREADY : 0;
}

/* Needs the ledger lock. Returns what is to be freed without it. */
static struct hc_open_attempt *end_attempt(struct hc_object_state *attempt,
                                           struct hc_compile_record *record)
{
    struct hc_open_attempt *open = attempt->open;
    struct hc_attempt_times times = hc_open_attempt_end(open);

    attempt->open = NULL;
    *record = (struct hc_compile_record){
        .head.type = HC_RECORD_COMPILE,
        .compile = attempt->code,
        .object = attempt->origin_frame,
        .cost_ns = times.cpu_ns,
        .elapsed_ns = times.elapsed_ns,
    };
    return open;
}

/* As find_open_attempt(), for one that is done. */
static int find_done_attempt(hotcharge_compile id, struct hc_object_state **attempt)
{
    *attempt = hc_compile_find(id);
    return !*attempt ? ENOENT : !(*attempt)->compiled ? EINVAL : 0;
}

static void log_outcome(const struct hc_compile_record *record, const char *reason)
{
    hc_send_about(&record->object, &record->head, offsetof(struct hc_compile_record, reason),
                  reason, strlen(reason) + 1);
}

/* The code itself is the least of what a log needs, so half the ring is kept for all else. */
static bool ring_can_spare_room(void)
{
    const struct hc_channel *shared = hc_sender_channel();
    uint64_t unread = 0;

    for (int i = 0; shared && i < HC_RING_LANES; i++) {
        uint64_t tail = shared->ring.lanes[i].tail; /* first, as it never passes the head */

        unread += shared->ring.lanes[i].head - tail;
    }
    return unread < sizeof shared->ring.bytes / 2;
}

static void log_code(hotcharge_compile id, const char *start, size_t size)
{
    struct hc_code_bytes_record piece = {.head.type = HC_RECORD_CODE_BYTES, .compile = id};
    bool has_room =
        hc_send_descriptions(&(struct hc_frame){.address = id, .kind = HC_FRAME_COMPILED}, 1);

    for (; has_room && piece.offset < size; piece.offset += piece.size) {
        piece.size = MIN(size - piece.offset, CODE_BYTES_A_RECORD);
        has_room = ring_can_spare_room() &&
                   hc_send(&piece.head, sizeof piece, start + piece.offset, piece.size);
    }
}

/* Needs the ledger lock. Code with no address takes all of its object's time from here on. */
static void install(struct hc_object_state *attempt, struct hc_compiled *code)
{
    struct hc_object_state *object = hc_object_find(attempt->origin);

    hc_cold_watch(code);
    attempt->compiled = code;
    if (object && code->size == 0) {
        code->older = object->finished ? hc_compile_find(object->finished)->compiled : NULL;
        if (code->older)
            code->older->newer = code;
        object->finished = code->id;
    }
}

/* Needs the ledger lock. */
static void uninstall(const struct hc_object_state *attempt, struct hc_compiled *code)
{
    struct hc_object_state *object = hc_object_find(attempt->origin);

    if (object && object->finished == code->id)
        object->finished = code->older ? code->older->id : 0;
    if (code->older)
        code->older->newer = code->newer;
    if (code->newer)
        code->newer->older = code->older;
    hc_cold_forget(code);
}

/* `size` is 0 for code with no address. */
static int end_with_code(hotcharge_compile id, const void *start, size_t size,
                         const hotcharge_compile *old)
{
    struct hc_compiled *code = malloc(hc_compiled_bytes((uintptr_t)start, size));
    if (!code)
        return -ENOMEM;
    *code = (struct hc_compiled){.id = id,
                                 .start = (uintptr_t)start,
                                 .size = size,
                                 .is_frameless = start && !hc_sets_frame_pointer(start, size)};

    struct hc_object_state *attempt = NULL;
    struct hc_object_state *replaced = NULL;
    struct hc_open_attempt *open = NULL;
    struct hc_compile_record record;
    hc_startup();
    hc_own_ledger_lock();
    int error = find_open_attempt(id, &attempt);
    if (!error && old)
        error = find_done_attempt(*old, &replaced);
    if (!error && !hc_compiled_enter(code))
        error = EEXIST;
    if (!error) {
        open = end_attempt(attempt, &record);
        install(attempt, code);
    }
    hc_own_ledger_unlock();
    hc_open_attempt_free(open);
    if (error) {
        free(code);
        return -error;
    }
    record.is_done = true;
    record.replaces = old ? *old : 0;
    log_code(id, start, size);
    log_outcome(&record, "");
    return 0;
}

static bool is_valid_range(const void *start, size_t size)
{
    return start && size > 0 && size <= HC_MOST_CODE_BYTES &&
           (uintptr_t)start <= UINTPTR_MAX - size;
}

int hotcharge_compile_finish(hotcharge_compile attempt)
{
    return end_with_code(attempt, NULL, 0, NULL);
}

int hotcharge_compile_done(hotcharge_compile attempt, const void *start, size_t size)
{
    return is_valid_range(start, size) ? end_with_code(attempt, start, size, NULL) : -EINVAL;
}

int hotcharge_compile_replace(hotcharge_compile attempt, const void *start, size_t size,
                              hotcharge_compile old)
{
    return is_valid_range(start, size) ? end_with_code(attempt, start, size, &old) : -EINVAL;
}

int hotcharge_compile_decline(hotcharge_compile attempt, const char *reason)
{
    struct hc_object_state *declined = NULL;
    struct hc_open_attempt *open = NULL;
    struct hc_compile_record record;
    char kept[LONGEST_REASON + 1];

    hc_startup();
    hc_own_ledger_lock();
    int error = find_open_attempt(attempt, &declined);
    if (!error) {
        open = end_attempt(declined, &record);
        hc_place_release(declined);
    }
    hc_own_ledger_unlock();
    hc_open_attempt_free(open);
    if (error)
        return -error;
    snprintf(kept, sizeof kept, "%.*s", LONGEST_REASON, reason ? reason : "");
    log_outcome(&record, kept);
    return 0;
}

int hotcharge_compile_free(hotcharge_compile attempt)
{
    struct hc_code_freed_record record = {.head.type = HC_RECORD_CODE_FREED, .compile = attempt};
    struct hc_object_state *freed = NULL;
    struct hc_compiled *code = NULL;

    hc_startup();
    hc_own_ledger_lock();
    int error = find_done_attempt(attempt, &freed);
    if (!error) {
        code = freed->compiled;
        uninstall(freed, code);
        hc_compiled_remove(code);
        hc_place_release(freed);
    }
    hc_own_ledger_unlock();
    free(code);
    if (!error)
        hc_send(&record.head, sizeof record, NULL, 0);
    return -error;
}

int hotcharge_compile_time(hotcharge_compile attempt, double *ms)
{
    struct hc_object_state *done = NULL;

    if (!ms)
        return -EINVAL;
    hc_startup();
    hc_own_ledger_lock();
    int error = find_done_attempt(attempt, &done);
    if (!error)
        *ms = (double)done->compiled->own_ns / 1e6;
    hc_own_ledger_unlock();
    return -error;
}
