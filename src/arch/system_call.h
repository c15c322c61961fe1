/* system_call.h - what an x86-64 signal's context says of a system call that it came upon. */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <ucontext.h>

enum { HC_SYSTEM_CALL_BYTES = 2 };

struct hc_system_call {
    long number;
    long arguments[4];
};

/*
 * Whether the kernel has stepped back to make a call again: the instruction leaves the address
 * after it in rcx. So it also looks when a loop is about to repeat its last call.
 */
static inline bool hc_context_repeats_call(const ucontext_t *context, struct hc_system_call *call)
{
    const greg_t *saved = context->uc_mcontext.gregs;

    *call = (struct hc_system_call){
        saved[REG_RAX], {saved[REG_RDI], saved[REG_RSI], saved[REG_RDX], saved[REG_R10]}};
    return saved[REG_RCX] == saved[REG_RIP] + HC_SYSTEM_CALL_BYTES &&
           saved[REG_R11] == saved[REG_EFL];
}

/* Makes such a call fail with EINTR instead. */
static inline void hc_context_interrupt_call(ucontext_t *context)
{
    context->uc_mcontext.gregs[REG_RAX] = -EINTR;
    context->uc_mcontext.gregs[REG_RIP] += HC_SYSTEM_CALL_BYTES;
}

static inline bool hc_context_call_was_interrupted(const ucontext_t *context)
{
    const greg_t *saved = context->uc_mcontext.gregs;

    return saved[REG_RAX] == -EINTR && saved[REG_RCX] == saved[REG_RIP];
}
