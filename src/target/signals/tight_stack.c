#include "target/signals/tight_stack.h"

/* What our handler uses before it moves to its own stack, beyond the kernel's frame. */
enum { HANDLER_ENTRY_BYTES = 512 };

/* What we leave a host's handler on its alternate stack. */
enum { HOST_HANDLER_BYTES = 8192 };

static size_t bytes_for_a_signal(void)
{
    return (size_t)sysconf(_SC_MINSIGSTKSZ) + HANDLER_ENTRY_BYTES;
}

bool hc_stack_holds_a_signal(const stack_t *stack)
{
    return stack->ss_size >= bytes_for_a_signal();
}

bool hc_stack_is_tight(const stack_t *stack)
{
    return stack->ss_size < 2 * bytes_for_a_signal() + HOST_HANDLER_BYTES;
}

static void displace_tight_stack(void *record)
{
    struct hc_thread_state *thread = record;
    stack_t ours = hc_alternate_stack_of(thread);
    stack_t current;

    if (syscall(SYS_sigaltstack, NULL, &current) == 0 && hc_stack_is_tight(&current) &&
        syscall(SYS_sigaltstack, &ours, NULL) == 0)
        thread->displaced_host_stack = current;
}

void hc_let_samples_into_handler(struct hc_thread_state *thread)
{
    hc_signal_set mask = hc_change_mask(SIG_SETMASK, HC_ALL_SIGNALS);

    /* The kernel refuses to replace the stack that its caller is on. */
    hc_call_on_stack(thread, displace_tight_stack, thread->memory + HC_WORK_STACK_BYTES);
    hc_change_mask(SIG_SETMASK, mask & ~hc_signal_bit(hc_clock_signal));
}
