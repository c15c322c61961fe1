#include "target/signals/alternate_stack.h"

#include "target/common/next.h"
#include "target/signals/other_actions.h"
#include "target/signals/tight_stack.h"

#include <errno.h>

static int change_stack(const stack_t *stack, stack_t *old)
{
    return (int)syscall(SYS_sigaltstack, stack, old);
}

static bool is_ours(const struct hc_thread_state *thread, const stack_t *stack)
{
    return stack->ss_sp == hc_alternate_stack_of(thread).ss_sp;
}

void hc_alternate_stack_install(struct hc_thread_state *thread)
{
    stack_t ours = hc_alternate_stack_of(thread);
    stack_t current;

    if (change_stack(NULL, &current) == 0 && current.ss_flags & SS_DISABLE)
        change_stack(&ours, NULL);
}

void hc_alternate_stack_remove(struct hc_thread_state *thread)
{
    stack_t current;

    if (change_stack(NULL, &current) == 0 && is_ours(thread, &current))
        change_stack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

/* Called once the kernel has accepted the host's choice. */
static void make_room_for_our_signal(struct hc_thread_state *thread, const stack_t *chosen)
{
    stack_t ours = hc_alternate_stack_of(thread);

    thread->displaced_host_stack = (stack_t){0};
    if (chosen->ss_flags & SS_DISABLE) {
        change_stack(&ours, NULL);
    } else if (!hc_stack_holds_a_signal(chosen)) {
        thread->displaced_host_stack = *chosen;
        change_stack(&ours, NULL);
    } else if (hc_stack_is_tight(chosen)) {
        hc_other_actions_expect_tight_stack();
    }
}

static bool is_on_displaced_stack(const struct hc_thread_state *thread)
{
    const stack_t *displaced = &thread->displaced_host_stack;

    return (uintptr_t)__builtin_frame_address(0) - (uintptr_t)displaced->ss_sp < displaced->ss_size;
}

static stack_t displaced_stack(const struct hc_thread_state *thread, const stack_t *ours)
{
    stack_t stack = thread->displaced_host_stack;

    if (stack.ss_size == 0)
        return (stack_t){.ss_flags = SS_DISABLE};
    stack.ss_flags &= ~SS_ONSTACK;
    if (ours->ss_flags & SS_ONSTACK || is_on_displaced_stack(thread))
        stack.ss_flags |= SS_ONSTACK;
    return stack;
}

HC_WRAPPER int sigaltstack(const stack_t *restrict stack, stack_t *restrict old)
{
    struct hc_thread_state *thread = hc_this_thread;

    if (!thread)
        return hc_next()->sigaltstack(stack, old);

    if (stack && is_on_displaced_stack(thread)) {
        errno = EPERM;
        return -1;
    }

    /* Our signal may not come while the thread has no alternate stack, or too small a one. */
    hc_signal_set mask = hc_change_mask(SIG_BLOCK, hc_signal_bit(hc_clock_signal));
    int result = hc_libc.sigaltstack(stack, old);
    if (result == 0 && old && is_ours(thread, old))
        *old = displaced_stack(thread, old);
    if (result == 0 && stack && getpid() == hc_own_pid)
        make_room_for_our_signal(thread, stack);
    hc_change_mask(SIG_SETMASK, mask);
    return result;
}
