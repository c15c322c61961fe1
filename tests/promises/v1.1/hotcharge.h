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

/** The release that this header belongs to. Releases before 1.1.0 define none of these. */
#define HOTCHARGE_VERSION_MAJOR 1
#define HOTCHARGE_VERSION_MINOR 1
#define HOTCHARGE_VERSION_PATCH 0
#define HOTCHARGE_VERSION "1.1.0"

#define HOTCHARGE_API __attribute__((visibility("default")))

/** Names a function, native or not. 0 is none. A stale id is an error, never another function. */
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

/**
 * As hotcharge_thread_attach(), for every thread that there is now. Each is sampled from when it
 * next runs with our signal unblocked; none is woken. Call it again to find later threads.
 *
 * Errors: also those of opening /proc/self/task and of timer_create(); -ENOSPC with 4,096 threads
 * yet to run; -ENOTSUP if the library was loaded after 32 keys of pthread_key_create() were taken.
 */
HOTCHARGE_API int hotcharge_threads_find(void);

/* Recordings */

/**
 * Log the samples from now on to `path`, which is read as the setting "jitlog" is. Returns a number
 * above 0 for hotcharge_record_end(). It does not start sampling. Forked children are recorded too.
 * Recordings may overlap, and take nothing from each other or from the log of the whole run.
 *
 * Errors: -EINVAL for NULL or ""; -ENAMETOOLONG; -EBUSY with 8 under way; -ENOEXEC, with a message,
 * if the hotcharge program did not start; those of shmget(); those of hotcharge_thread_attach().
 */
HOTCHARGE_API int hotcharge_record_begin(const char *path);

/**
 * End a recording, and wait until its log is whole. In a forked child, only leave it.
 *
 * Errors: -ENOENT for a stale number; -ETIMEDOUT if its collector has died, which also ends it.
 */
HOTCHARGE_API int hotcharge_record_end(int recording);

/* Messages */

/** `message` is one line, with no prefix and no newline, and lives until the call returns. */
typedef void (*hotcharge_logger_fn)(const char *message, void *arg);

/**
 * Have the library's messages go to `fn` instead of stderr; NULL undoes that. It is called from
 * the API call that has something to say, never from a signal. The collector's messages, and those
 * from the library's loading and the process's end, still go to stderr. Cannot fail.
 */
HOTCHARGE_API int hotcharge_set_logger(hotcharge_logger_fn fn, void *arg);

/* Settings */

/** The values of "frames": which stack a sample is charged to. */
enum hotcharge_frames {
    HOTCHARGE_FRAMES_NATIVE,
    HOTCHARGE_FRAMES_GUEST, /**< the VM's own, from a shadow stack or paid at a safepoint */
    HOTCHARGE_FRAMES_SCRIPT /**< Python's functions, with the native code that each calls */
};

/**
 * Read a numeric setting: "cost", "horizon", "watermark", "halflife", "parent2", "confidence",
 * "budget", "frames", "unit", "total", "hz", "top", "rotate", "keep", "duration", "waits" or
 * "paused". Async-signal-safe, except for "total".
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

/* Heat */

/** `share` is the heat: charge / total. It is not a share of the CPU: callers take a part. */
struct hotcharge_entry {
    hotcharge_code code;
    double charge;
    double share;
};

/**
 * Fill `out` with the hottest functions, by falling charge, leaving out those with a heat of 0.1%
 * or less. Returns how many it wrote.
 *
 * Errors: -EINVAL for a negative capacity, or NULL with a positive one; -ENOMEM.
 */
HOTCHARGE_API int hotcharge_top(struct hotcharge_entry *out, int capacity);

/**
 * As hotcharge_top(), for every function that has any charge. Returns how many there are, which may
 * be more than `capacity`; so a capacity of 0 asks how much room to make.
 */
HOTCHARGE_API int hotcharge_dump(struct hotcharge_entry *out, int capacity);

/**
 * Clear every charge, drop pending triggers, and re-arm. VM functions, settings and the log
 * are kept. Cannot fail.
 */
HOTCHARGE_API int hotcharge_reset(void);

/**
 * Charge one sample of `ms` milliseconds to a stack, as the sampler would. Needs no sampler.
 * Only the innermost 1,024 frames count.
 *
 * Errors: -EINVAL for NULL, a depth under 1, or a time that is negative or not finite; -ENOENT for
 * a stale id; -ERANGE if the total would overflow; -ENOMEM. After a failure nothing is charged.
 */
HOTCHARGE_API int hotcharge_charge(const hotcharge_code *innermost_first, int depth, double ms);

/* Functions */

/**
 * Register a function of a VM. The strings are copied; `file` may be NULL and `line` 0.
 *
 * Errors: -EINVAL for a NULL name or `out`, or a negative line; -ENAMETOOLONG for a string over
 * 16,384 bytes; -ENOSPC with 16 million functions live; -ENOMEM.
 */
HOTCHARGE_API int hotcharge_code_register(const char *name, const char *file, int line,
                                          hotcharge_code *out);

/**
 * Find the id that HOTCHARGE_FRAMES_SCRIPT charges for a Python function, by its code's
 * qualified name (plain in Python 3.10), file and first line. It need not have run, and lasts for
 * good.
 *
 * Errors: -EINVAL for NULL or a negative line; -ENAMETOOLONG; -ENOSPC with 65,535 such functions;
 * -ENOTSUP if the process has a Python whose frames cannot be read.
 */
HOTCHARGE_API int hotcharge_code_of_script(const char *name, const char *file, int line,
                                           hotcharge_code *out);

/**
 * Forget a VM function, and any pending trigger for it. The total is left alone. A callback
 * that has begun on another thread may still be looking at it.
 *
 * Errors: -ENOENT for a stale id; -EINVAL for native code or a Python function.
 */
HOTCHARGE_API int hotcharge_code_unregister(hotcharge_code code);

/**
 * Write a function's name, cut to fit and always terminated. Returns its full length, as snprintf()
 * does. Native code is named from its file's symbols, which are read at this call; with no symbol
 * it is "module+0xSTART".
 *
 * Errors: -ENOENT for a stale id, or code that has been unloaded; -EINVAL for NULL with a size.
 */
HOTCHARGE_API int hotcharge_code_name(hotcharge_code code, char *buffer, size_t size);

/**
 * As hotcharge_code_name(), for a function's file, and its first line. Native code gives "" and 0.
 *
 * Errors: -ENOENT for a stale id; -EINVAL for a NULL `line`, or a NULL buffer with a size.
 */
HOTCHARGE_API int hotcharge_code_source(hotcharge_code code, char *buffer, size_t size, int *line);

/**
 * Attach a pointer of your own to a function; each of its triggers carries it. It starts as NULL.
 *
 * Errors: -ENOENT for a stale id.
 */
HOTCHARGE_API int hotcharge_code_set_data(hotcharge_code code, void *data);

/** Errors: -ENOENT for a stale id; -EINVAL for NULL. */
HOTCHARGE_API int hotcharge_code_get_data(hotcharge_code code, void **data);

/**
 * Give one function a watermark of its own, as a second tier would. The settings "budget" and
 * "cost" then no longer fire it. 0 goes back to the settings.
 *
 * Errors: -ENOENT for a stale id; -EINVAL unless the watermark is from 0 to 1.
 */
HOTCHARGE_API int hotcharge_code_set_watermark(hotcharge_code code, double watermark);

/**
 * Say how many milliseconds compiling this function takes. It then fires when that is expected to
 * pay back, and not by the watermark, even while "cost" is 0. 0 goes back to the settings.
 *
 * Errors: -ENOENT for a stale id; -EINVAL for a time that is negative or not finite.
 */
HOTCHARGE_API int hotcharge_code_set_cost(hotcharge_code code, double ms);

/** From the samples in which a function was innermost, since the last reset. It may grow. */
struct hotcharge_stats {
    double interpreted_ms; /**< outside its compiled code; all of a native function's time */
    double compiled_ms;
    double saving_ms; /**< expected of compiling it now, less its cost; negative for a loss */
    int64_t line;     /**< its hottest interpreted line, or 0 if its frames gave none */
    double total_ms;  /**< of a Python function alone: in it, and in all that it calls */
};

/**
 * Read a function's figures. `size` is sizeof *out; fields that this release lacks are set to 0.
 *
 * Errors: -ENOENT for a stale id; -EINVAL for NULL, or a size that is too small.
 */
HOTCHARGE_API int hotcharge_code_stats(hotcharge_code code, struct hotcharge_stats *out,
                                       size_t size);

/**
 * Let a function fire again after HOTCHARGE_DONE, as when a background compile has finished. Called
 * while its callback runs, it outlasts that callback's answer.
 *
 * Errors: -ENOENT for a stale id.
 */
HOTCHARGE_API int hotcharge_code_rearm(hotcharge_code code);

/*
 * VM frames
 *
 * With "frames" set to HOTCHARGE_FRAMES_GUEST, each thread says what it is running in one of two
 * ways; choosing one ends the other. Frames with stale ids are skipped. Time with no VM frame is
 * logged as "[outside guest code]", and charges nothing.
 */

/** Its layout is fixed for good. */
struct hotcharge_frame {
    hotcharge_code code;
    int64_t line; /**< the line that is running, or 0 */
};

/**
 * A shadow stack. The VM owns it and its array, and only its own thread may change it:
 *
 *     struct hotcharge_frame frames[1024];
 *     struct hotcharge_stack stack = {frames, 1024, 0};
 *
 * Frames pushed past the capacity are counted but not kept: samples then go to the deepest one
 * that is. Its layout is fixed for good.
 */
struct hotcharge_stack {
    struct hotcharge_frame *frames; /**< outermost first */
    size_t capacity;
    size_t depth;
};

/**
 * Make `stack` the calling thread's, in place of any other: call it again to switch coroutines.
 * Give NULL before the stack goes away. Async-signal-safe, and makes no system call. Cannot fail.
 */
HOTCHARGE_API int hotcharge_stack_use(struct hotcharge_stack *stack);

/** Drop the frames above `depth`, which was read from the stack before a longjmp() or a throw. */
static inline void hotcharge_stack_cut(struct hotcharge_stack *stack, size_t depth)
{
    /* A signal on this thread is the only reader, so only the compiler must keep the order. */
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    __atomic_store_n(&stack->depth, depth, __ATOMIC_RELAXED);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

static inline void hotcharge_stack_push(struct hotcharge_stack *stack, hotcharge_code code)
{
    size_t depth = stack->depth;

    if (__builtin_expect(depth < stack->capacity, 1)) {
        stack->frames[depth].code = code;
        stack->frames[depth].line = 0;
    }
    hotcharge_stack_cut(stack, depth + 1);
}

/** The stack must not be empty. */
static inline void hotcharge_stack_pop(struct hotcharge_stack *stack)
{
    hotcharge_stack_cut(stack, stack->depth - 1);
}

/** Say which line the innermost frame is at. */
static inline void hotcharge_stack_set_line(struct hotcharge_stack *stack, int line)
{
    if (stack->depth - 1 < stack->capacity)
        __atomic_store_n(&stack->frames[stack->depth - 1].line, line, __ATOMIC_RELAXED);
}

/** Runs inside the signal, on the thread that owes: it should only set a flag or a hook. */
typedef void (*hotcharge_safepoint_fn)(void *arg);

/**
 * Have the calling thread pay at safepoints. Each sample then only notes its time and calls
 * `request`, and the VM calls hotcharge_safepoint_pay() when it can. NULL ends that, and logs what
 * was still owed as "[outside guest code]".
 *
 * Errors: those of hotcharge_thread_attach().
 */
HOTCHARGE_API int hotcharge_safepoint_use(hotcharge_safepoint_fn request, void *arg);

/**
 * Charge what the calling thread owes to this stack, which may be empty. Returns how many samples
 * that was. Only the innermost 1,024 frames count.
 *
 * Errors: -EINVAL for a negative depth, or NULL with a positive one; -ENOMEM. The debt then stands.
 */
HOTCHARGE_API int hotcharge_safepoint_pay(const struct hotcharge_frame *innermost_first, int depth);

/*
 * Compiles
 *
 * An attempt is begun, and then done or declined; done code is freed in the end. Samples in it are
 * shown under its function's name, and charge that function. The walk gets through it to its
 * callers if it lies in a loaded library, keeps a frame pointer, or is a leaf with no frame. The
 * runtime's helpers that it calls count as its time.
 *
 * Time inside a callback, or on a thread between hotcharge_compile_begin() and the outcome, is the
 * compiler's: it is logged as "[compiler]", charges nothing and fires nothing. A thread that only
 * queues the compile keeps its samples. It is seen to have done so when another thread ends the
 * attempt, when the shadow frame that began it returns or changes line, or when VM code has run
 * for a second, or at all after the callback that began it. Until then its samples are held back.
 * An attempt that never ends takes at most 30 seconds of them.
 */

/** Names an attempt, then its code. 0 is none. A stale id is an error, never another attempt. */
typedef uint64_t hotcharge_compile;

/**
 * Begin an attempt to compile a function. Its cost is the thread's CPU time from here to its
 * outcome, without that of attempts nested in it or of child processes; attempts that overlap share
 * theirs. If it was only queued, its cost is the CPU time that other threads used meanwhile.
 *
 * Errors: -ENOENT for a stale id; -EINVAL for NULL; -ENOSPC; -ENOMEM.
 */
HOTCHARGE_API int hotcharge_compile_begin(hotcharge_code code, hotcharge_compile *out);

/**
 * End an attempt with `size` bytes of machine code, which must be readable: the log gets a copy,
 * unless more than 2 MB is waiting for the collector.
 *
 * Errors: -ENOENT for a stale id; -EALREADY if it is done; -EINVAL for NULL, or a size of 0 or
 * over 256 MB; -EEXIST if the range overlaps code that has not been freed; -ENOMEM.
 */
HOTCHARGE_API int hotcharge_compile_done(hotcharge_compile attempt, const void *start, size_t size);

/**
 * As hotcharge_compile_done(), for code that takes over from `old`. That may still be running, so
 * it stays known until it is freed.
 *
 * Errors: also -ENOENT if `old` is stale, and -EINVAL if it is not done.
 */
HOTCHARGE_API int hotcharge_compile_replace(hotcharge_compile attempt, const void *start,
                                            size_t size, hotcharge_compile old);

/**
 * End an attempt as done, where the code has no address to give. Until that code is freed, the time
 * of the function's frames counts as compiled.
 *
 * Errors: -ENOENT for a stale id; -EALREADY if it is done; -ENOMEM.
 */
HOTCHARGE_API int hotcharge_compile_finish(hotcharge_compile attempt);

/**
 * End an attempt with no code, which makes its id stale. `reason` may be NULL, and is cut at 1,024
 * bytes.
 *
 * Errors: -ENOENT for a stale id; -EALREADY if it is done.
 */
HOTCHARGE_API int hotcharge_compile_decline(hotcharge_compile attempt, const char *reason);

/**
 * Say that done code is gone, before its memory is reused. Its id goes stale.
 *
 * Errors: -ENOENT for a stale id; -EINVAL if it is not done.
 */
HOTCHARGE_API int hotcharge_compile_free(hotcharge_compile attempt);

/**
 * Read the milliseconds that have been sampled in this one piece of code and in its helpers. They
 * do not decay, and hotcharge_reset() leaves them.
 *
 * Errors: -ENOENT for a stale id; -EINVAL for NULL, or if it is not done.
 */
HOTCHARGE_API int hotcharge_compile_time(hotcharge_compile attempt, double *ms);

/** `data` is the function's, or NULL if `code` has been unregistered. It must return. */
typedef void (*hotcharge_cold_fn)(hotcharge_compile compiled, hotcharge_code code, void *data,
                                  void *arg);

/**
 * Be told when done code has been on no sampled stack for `seconds` of the process's CPU time, the
 * compiler's aside: once, and again only after it has run. Such code may still be running. Notices
 * are delivered as triggers are, after them; with no callback for triggers, by hotcharge_poll().
 * Each call starts the wait anew. NULL clears it, and waits as hotcharge_on_trigger() does.
 *
 * Errors: -EBUSY if a different callback is set; -EINVAL unless `seconds` is finite and above 0.
 */
HOTCHARGE_API int hotcharge_on_cold(hotcharge_cold_fn fn, void *arg, double seconds);

/* Triggers */

enum hotcharge_cause {
    HOTCHARGE_BY_WATERMARK,
    HOTCHARGE_BY_BUDGET,
    HOTCHARGE_BY_PAYBACK,
    HOTCHARGE_BY_WARM_START
};

/** A function that has fired, as it was then. Later releases may add fields. */
struct hotcharge_trigger {
    hotcharge_code code;
    double charge;
    double share;
    void *data; /**< from hotcharge_code_set_data() */
    enum hotcharge_cause cause;
    /* As in struct hotcharge_stats, and counting the samples that came while it was pending. */
    int64_t line;
    double interpreted_ms;
    double compiled_ms;
    double saving_ms; /**< where there is a cost, pending triggers come by falling saving */
};

/** A function is silent from its firing until the callback answers. */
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
     * Inside a sampled thread's signal handler, hotcharge_charge() or hotcharge_safepoint_pay(), on
     * several threads at once. The callback must be async-signal-safe, and has 64 KB of stack.
     */
    HOTCHARGE_IN_SIGNAL
};

/** It must return: no longjmp() and no exception. `trigger` lives until then. */
typedef enum hotcharge_verdict (*hotcharge_trigger_fn)(const struct hotcharge_trigger *trigger,
                                                       void *arg);

/**
 * Set the one callback, and re-arm every function. The same callback may be set again, with another
 * `arg` or delivery. NULL clears it, and waits for calls that are running on other threads.
 *
 * Errors: -EBUSY if a different callback is set; -EINVAL for an unknown delivery; -EAGAIN if the
 * thread could not be started, which leaves the callback as it was.
 */
HOTCHARGE_API int hotcharge_on_trigger(hotcharge_trigger_fn fn, void *arg,
                                       enum hotcharge_delivery how);

/**
 * Run the callbacks that await HOTCHARGE_ON_POLL, here, and return how many. With none pending it
 * costs a call and two loads.
 */
HOTCHARGE_API int hotcharge_poll(void);

/**
 * Have what paid off in an earlier run fire at once. `path` is that run's log, or a list made by
 * `hotcharge export --format warm`. Returns how many functions it names.
 *
 * A function that matches one by name, file and line fires once, as soon as it is registered and a
 * callback is set. Unless the program polls, that waits up to 10 ms for hotcharge_code_set_data().
 * The list takes the place of any earlier one, and of the setting "warm".
 *
 * Errors, with a message: those of open(); -EBADMSG if it is neither a log nor a list; -EFBIG;
 * -ENOEXEC or -ETIMEDOUT if the hotcharge program did not read the log; -ENOMEM. -EINVAL for NULL.
 */
HOTCHARGE_API int hotcharge_warm_start(const char *path);

#ifdef __cplusplus
}
#endif

#endif
