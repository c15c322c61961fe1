/*
 * hotcharge.h - a sampling profiler that knows what is hot now, and says so while the program runs.
 *
 * Preloading the library starts sampling; linking it alone does not. Either way it reads the
 * HOTCHARGE_ variables.
 *
 * Errors:  a call returns 0 or a count, or a negative errno value. It never ends the process.
 * Threads: every call is thread-safe, and may be made from a callback that is not in the signal.
 * Signals: a call is async-signal-safe only where it says so.
 * Fork:    a child keeps ids, charges, settings and the callback, and drops pending triggers.
 */
#ifndef HOTCHARGE_H
#define HOTCHARGE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HOTCHARGE_API __attribute__((visibility("default")))

/** Names a code object. 0 is none. A stale id is an error, never another object. */
typedef uint64_t hotcharge_code;

/* Sampling */

/**
 * Start sampling every thread, those created later too.
 *
 * Starts are counted, and preloading holds one. Sampling ends at the matching hotcharge_stop().
 * Errors: -EAGAIN or another from timer_create() if no thread could be given a clock; -ENOMEM or
 * -EPERM if the library could not set itself up. After a failure no timer is left armed.
 */
HOTCHARGE_API int hotcharge_start(void);

/**
 * Undo one start. The last one keeps the charges, drops pending triggers, and waits for callbacks
 * that are running on other threads: none begins after it returns, until more is charged.
 *
 * Errors: -EINVAL if there is no start to undo.
 */
HOTCHARGE_API int hotcharge_stop(void);

/**
 * Have the calling thread sampled. Needed only where the library was loaded by dlopen(), and so
 * does not see threads being created. Calling it again does nothing.
 *
 * Errors: -ENOMEM; -EPERM if the library could not set itself up.
 */
HOTCHARGE_API int hotcharge_thread_attach(void);

/* Settings */

/**
 * Read a numeric setting: "watermark", "halflife", "parent2", "confidence", "unit", "total", "hz"
 * or "top". Async-signal-safe, except for "total".
 *
 * Errors: -ENOENT for an unknown name; -EINVAL for NULL, or for a setting that is a path.
 */
HOTCHARGE_API int hotcharge_get(const char *name, double *value);

/**
 * Change a numeric setting, from the next sample on. Setting "total" scales every charge to match.
 *
 * Errors: those of hotcharge_get(); -EINVAL for a value out of range, with a message that gives
 * the range; -EBUSY for a new "hz" while sampling.
 */
HOTCHARGE_API int hotcharge_set(const char *name, double value);

/* The ledger */

/** A share is charge / total. It is not a share of the CPU: callers take a part. */
struct hotcharge_entry {
    hotcharge_code code;
    double charge;
    double share;
};

/**
 * Fill `out` with the hottest objects, by falling charge, leaving out shares of 0.1% or less.
 * Returns how many it wrote.
 *
 * Errors: -EINVAL for a negative capacity, or NULL with a positive one; -ENOMEM.
 */
HOTCHARGE_API int hotcharge_top(struct hotcharge_entry *out, int capacity);

/**
 * As hotcharge_top(), for every object that has any charge. Returns how many there are, which may
 * be more than `capacity`; so a capacity of 0 asks how much room to make.
 */
HOTCHARGE_API int hotcharge_dump(struct hotcharge_entry *out, int capacity);

/**
 * Clear every charge, drop pending triggers, and re-arm. Registered objects, settings and the log
 * are kept. Cannot fail.
 */
HOTCHARGE_API int hotcharge_reset(void);

/**
 * Charge one sample of `ticks` milliseconds to a stack, as the sampler would. Needs no sampler.
 * Only the innermost 1,024 frames count.
 *
 * Errors: -EINVAL for NULL, a depth under 1, or ticks that are negative or not finite; -ENOENT for
 * a stale id; -ERANGE if the total would overflow; -ENOMEM. After a failure nothing is charged.
 */
HOTCHARGE_API int hotcharge_charge(const hotcharge_code *innermost_first, int depth, double ticks);

/* Code objects */

/**
 * Make a code object for a function of the host's own language. The strings are copied; `file` may
 * be NULL and `line` 0.
 *
 * Errors: -EINVAL for a NULL name or `out`, or a negative line; -ENAMETOOLONG for a string over
 * 16,384 bytes; -ENOSPC with 16 million objects live; -ENOMEM.
 */
HOTCHARGE_API int hotcharge_code_register(const char *name, const char *file, int line,
                                          hotcharge_code *out);

/**
 * Forget a registered object, and any pending trigger for it. The total is left alone. A callback
 * that has begun on another thread may still be looking at it.
 *
 * Errors: -ENOENT for a stale id; -EINVAL for native code.
 */
HOTCHARGE_API int hotcharge_code_unregister(hotcharge_code code);

/**
 * Write an object's name, cut to fit and always terminated. Returns its full length, as snprintf()
 * does. Native code is named from its file's symbols, which are read at this call; with no symbol
 * it is "module+0xSTART".
 *
 * Errors: -ENOENT for a stale id, or code that has been unloaded; -EINVAL for NULL with a size.
 */
HOTCHARGE_API int hotcharge_code_name(hotcharge_code code, char *buffer, size_t size);

/* Triggers */

/** An object that has crossed the watermark, as it was then. Later releases may add fields. */
struct hotcharge_trigger {
    hotcharge_code code;
    double charge;
    double share;
};

/** An object is silent from its firing until the callback answers. */
enum hotcharge_verdict {
    HOTCHARGE_REARM, /**< it may fire again, on the charge gained since it fired */
    HOTCHARGE_DONE   /**< it stays silent */
};

enum hotcharge_delivery {
    /** On a thread that the library starts, one call at a time, with all signals blocked. */
    HOTCHARGE_ON_THREAD,
    /** Inside hotcharge_poll(). */
    HOTCHARGE_ON_POLL,
    /**
     * Inside a sampled thread's signal handler, or hotcharge_charge(), on several threads at once.
     * The callback must be async-signal-safe, and has 64 KB of stack.
     */
    HOTCHARGE_IN_SIGNAL
};

/** It must return: no longjmp() and no exception. `trigger` lives until then. */
typedef enum hotcharge_verdict (*hotcharge_trigger_fn)(const struct hotcharge_trigger *trigger,
                                                       void *arg);

/**
 * Set the one callback, and re-arm every object. The same function may be set again, with another
 * `arg` or delivery. NULL clears it, and waits for calls that are running on other threads.
 *
 * Errors: -EBUSY if a different function is set; -EINVAL for an unknown delivery; -EAGAIN if the
 * thread could not be started, which leaves the callback as it was.
 */
HOTCHARGE_API int hotcharge_on_trigger(hotcharge_trigger_fn fn, void *arg,
                                       enum hotcharge_delivery how);

/**
 * Run the callbacks that await HOTCHARGE_ON_POLL, here, and return how many. With none pending it
 * costs a call and one load.
 */
HOTCHARGE_API int hotcharge_poll(void);

#ifdef __cplusplus
}
#endif

#endif
