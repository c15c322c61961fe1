#include "library/alternate_stack.h"

#include "library/next.h"
#include "library/wrap_actions.h"

/* What our handler uses before it moves to its own stack, beyond the kernel's frame. */
enum { HANDLER_ENTRY_BYTES = 512 };

/* What we leave a host's handler on its alternate stack, or else do not sample it. */
enum { HOST_HANDLER_BYTES = 8192 };

static int change_stack(const stack_t *stack, stack_t *old)
{
    return (int)syscall(SYS_sigaltstack, stack, old);
}

static bool is_ours(const struct hc_thread *thread, const stack_t *stack)
{
    return stack->ss_sp == hc_alternate_stack_of(thread).ss_sp;
}

void hc_alternate_stack_install(struct hc_thread *thread)
{
    stack_t ours = hc_alternate_stack_of(thread);
    stack_t current;

    if (change_stack(NULL, &current) == 0 && current.ss_flags & SS_DISABLE)
        change_stack(&ours, NULL);
}

void hc_alternate_stack_remove(struct hc_thread *thread)
{
    stack_t current;

    if (change_stack(NULL, &current) == 0 && is_ours(thread, &current))
        change_stack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

/* Called once the kernel has accepted the host's choice. */
static void make_room_for_our_signal(struct hc_thread *thread, const stack_t *chosen)
{
    size_t one_signal = (size_t)sysconf(_SC_MINSIGSTKSZ) + HANDLER_ENTRY_BYTES;
    stack_t ours = hc_alternate_stack_of(thread);

    thread->unusable_host_stack = (stack_t){0};
    if (chosen->ss_flags & SS_DISABLE) {
        change_stack(&ours, NULL);
    } else if (chosen->ss_size < one_signal) {
        thread->unusable_host_stack = *chosen;
        change_stack(&ours, NULL);
    } else if (chosen->ss_size < 2 * one_signal + HOST_HANDLER_BYTES) {
        hc_keep_out_of_onstack_handlers();
    }
}

HC_WRAPPER int sigaltstack(const stack_t *restrict stack, stack_t *restrict old)
{
    struct hc_thread *thread = hc_this_thread;

    if (!thread)
        return hc_next()->sigaltstack(stack, old);

    /* No tick may come while the thread has no alternate stack, or one that is too small. */
    hc_signal_set mask = hc_change_mask(SIG_BLOCK, hc_signal_bit(HC_SIGNAL));
    int result = hc_libc.sigaltstack(stack, old);
    if (result == 0 && old && is_ours(thread, old))
        *old = thread->unusable_host_stack.ss_size ? thread->unusable_host_stack
                                                   : (stack_t){.ss_flags = SS_DISABLE};
    if (result == 0 && stack && getpid() == hc_own_pid)
        make_room_for_our_signal(thread, stack);
    hc_change_mask(SIG_SETMASK, mask);
    return result;
}
