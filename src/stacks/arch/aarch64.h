/* aarch64.h - see arch.h, which is the file to include. */
#pragma once

#include "base/readable.h"

#include <elf.h>
#include <errno.h>
#include <libunwind.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <ucontext.h>

enum {
    HC_STACK_POINTER = UNW_AARCH64_SP,
    HC_PROGRAM_COUNTER = UNW_AARCH64_PC,
    HC_FRAME_POINTER = UNW_AARCH64_X29,
    HC_SPARE_REGISTER = UNW_AARCH64_X19,
    HC_LINK_REGISTER = UNW_AARCH64_X30,
    HC_HAS_DECODER = false,
    HC_HAS_SIGNED_RETURNS = true,
    HC_TLS_IS_ABOVE_THREAD = true,
    HC_PLAIN_WORDS = 64, /* gcc saves registers below the locals, as far as one `stp` reaches */
    HC_UNWIND_COLUMNS = 97,
    HC_LARGEST_PAGE = 65536,
    HC_SIGNAL_CONTEXT_OFFSET = sizeof(siginfo_t),
    HC_CODE_BYTES = 4,
};

#define HC_SVC 0xd4000001 /* svc #0 */

/* The hint is `bti c`, spelled so that any assembler takes it. */
#define HC_CALL_ON_STACK                                                                           \
    "hint 34\n"                                                                                    \
    "stp x29, x30, [sp, -16]!\n"                                                                   \
    ".cfi_def_cfa_offset 16\n"                                                                     \
    ".cfi_offset x29, -16\n"                                                                       \
    ".cfi_offset x30, -8\n"                                                                        \
    "mov x29, sp\n"                                                                                \
    ".cfi_def_cfa_register x29\n"                                                                  \
    "mov sp, x2\n"                                                                                 \
    "blr x1\n"                                                                                     \
    "mov sp, x29\n"                                                                                \
    "ldp x29, x30, [sp], 16\n"                                                                     \
    ".cfi_def_cfa sp, 0\n"                                                                         \
    ".cfi_restore x29\n"                                                                           \
    ".cfi_restore x30\n"                                                                           \
    "ret\n"

static inline uintptr_t hc_context_register(const ucontext_t *context, int number)
{
    const mcontext_t *saved = &context->uc_mcontext;

    return number == HC_PROGRAM_COUNTER ? saved->pc
           : number == HC_STACK_POINTER ? saved->sp
                                        : saved->regs[number];
}

#define HC_PERF_REGISTERS 0x1ffffffffULL

static inline void hc_context_from_perf(ucontext_t *context, const uint64_t *words)
{
    mcontext_t *saved = &context->uc_mcontext;

    memcpy(saved->regs, words, sizeof saved->regs);
    saved->sp = words[HC_STACK_POINTER];
    saved->pc = words[HC_PROGRAM_COUNTER];
}

static inline void hc_context_set_frame(ucontext_t *context, uintptr_t program_counter,
                                        uintptr_t stack_pointer, uintptr_t frame_pointer)
{
    context->uc_mcontext.pc = program_counter;
    context->uc_mcontext.sp = stack_pointer;
    context->uc_mcontext.regs[HC_FRAME_POINTER] = frame_pointer;
}

/* The hint is `xpaclri`, which does nothing on a processor that cannot sign. */
static inline uintptr_t hc_plain_address(uintptr_t address)
{
    register uintptr_t link __asm__("x30") = address;

    __asm__("hint 7" : "+r"(link));
    return link;
}

static inline bool hc_relocation_stores_address(unsigned type)
{
    return type == R_AARCH64_RELATIVE || type == R_AARCH64_ABS64 || type == R_AARCH64_GLOB_DAT ||
           type == R_AARCH64_JUMP_SLOT;
}

static inline uintptr_t hc_coroutine_return(const ucontext_t *context)
{
    return hc_context_register(context, HC_LINK_REGISTER);
}

static inline uint32_t hc_instruction_at(const void *code)
{
    uint32_t instruction = 0;

    memcpy(&instruction, code, sizeof instruction);
    return instruction;
}

static inline int hc_words_pushed(const void *code)
{
    static const struct {
        uint32_t mask;
        uint32_t bits;
        int words;
    } instructions[] = {
        {0xffffffff, 0xd503245f, 0}, /* bti c */
        {0xffffff3f, 0xd503233f, 0}, /* paciasp, pacibsp, autiasp, autibsp */
        {0xffc07fff, 0xa9807bfd, 0}, /* stp x29, x30, [sp, -N]! */
        {0xffffffff, 0x910003fd, 2}, /* mov x29, sp: at least two */
        {0xffffffff, 0xd65f03c0, 0}, /* ret */
        {0xfffffbff, 0xd65f0bff, 0}, /* retaa, retab */
    };

    for (size_t i = 0; i < sizeof instructions / sizeof *instructions; i++)
        if ((hc_instruction_at(code) & instructions[i].mask) == instructions[i].bits)
            return instructions[i].words;
    return -1;
}

/* Here a stub that makes a call keeps a frame record. */
static inline int hc_words_pushed_in_stub(const void *code)
{
    (void)code;
    return -1;
}

/* `bl` is six fixed bits, and a signed count of instructions. */
static inline uintptr_t hc_direct_callee(const unsigned char *call, uintptr_t return_address)
{
    uint32_t instruction = hc_instruction_at(call);
    intptr_t distance = (int32_t)(instruction << 6) >> 6;

    return instruction >> 26 == 0x25 ? return_address + (distance - 1) * HC_CODE_BYTES : 0;
}

static inline bool hc_follows_indirect_call(const unsigned char *end)
{
    return (hc_instruction_at(end - HC_CODE_BYTES) & 0xfffffc1f) == 0xd63f0000; /* blr */
}

static inline bool hc_sets_frame_pointer(const void *code, size_t size)
{
    for (size_t at = 0; at + HC_CODE_BYTES <= size; at += HC_CODE_BYTES)
        if ((hc_instruction_at((const char *)code + at) & 0xffc003ff) == 0x910003fd)
            return true; /* add x29, sp, N */
    return false;
}

/* The kernel keeps these two instructions as they are, for unwinders to know them by. */
static inline bool hc_is_signal_return(const void *code)
{
    const uint32_t instructions[] = {0xd2801168 /* mov x8, #SYS_rt_sigreturn */, HC_SVC};

    return memcmp(code, instructions, sizeof instructions) == 0;
}

/* A thread may have jumped to nowhere. Most samples are spared the probe by the number in x8. */
static inline bool hc_is_system_call(const ucontext_t *context, uintptr_t address)
{
    const unsigned most_calls = 1024;
    int saved_errno = errno;
    bool may_be = context->uc_mcontext.regs[8] < most_calls && address % HC_CODE_BYTES == 0 &&
                  hc_word_is_readable(address - address % sizeof address);

    errno = saved_errno;
    return may_be && hc_instruction_at((const void *)address) == HC_SVC;
}

/* The kernel leaves no trace of stepping back, so a call's first try looks the same. */
static inline bool hc_context_repeats_call(const ucontext_t *context, struct hc_system_call *call)
{
    call->number = (long)context->uc_mcontext.regs[8];
    memcpy(call->arguments, context->uc_mcontext.regs, sizeof call->arguments);
    return hc_is_system_call(context, context->uc_mcontext.pc);
}

static inline void hc_context_interrupt_call(ucontext_t *context)
{
    context->uc_mcontext.regs[0] = -EINTR;
    context->uc_mcontext.pc += HC_CODE_BYTES;
}

static inline bool hc_context_call_was_interrupted(const ucontext_t *context)
{
    return (long)context->uc_mcontext.regs[0] == -EINTR &&
           hc_is_system_call(context, context->uc_mcontext.pc - HC_CODE_BYTES);
}
