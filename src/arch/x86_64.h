/* x86_64.h - see arch.h, which is the file to include. */
#pragma once

#include <elf.h>
#include <libunwind.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

enum {
    HC_STACK_POINTER = UNW_X86_64_RSP,
    HC_PROGRAM_COUNTER = UNW_X86_64_RIP,
    HC_FRAME_POINTER = UNW_X86_64_RBP,
    HC_SPARE_REGISTER = UNW_X86_64_RBX, /* the loader's lazy binding keeps its frame here */
    HC_RED_ZONE = 128,
};

static inline uintptr_t hc_context_register(const ucontext_t *context, int number)
{
    static const unsigned char place[] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
    };

    return (uintptr_t)context->uc_mcontext.gregs[place[number]];
}

static inline uintptr_t hc_plain_address(uintptr_t address)
{
    return address;
}

static inline bool hc_relocation_stores_address(unsigned type)
{
    return type == R_X86_64_RELATIVE || type == R_X86_64_64 || type == R_X86_64_GLOB_DAT ||
           type == R_X86_64_JUMP_SLOT;
}

static inline uintptr_t hc_coroutine_return(const ucontext_t *context)
{
    return *(const uintptr_t *)hc_context_register(context, HC_STACK_POINTER);
}
