/* x86_64.h - see arch.h, which is the file to include. */
#pragma once

#include "stacks/arch/instruction.h"

#include <elf.h>
#include <errno.h>
#include <libunwind.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <ucontext.h>

enum {
    HC_STACK_POINTER = UNW_X86_64_RSP,
    HC_PROGRAM_COUNTER = UNW_X86_64_RIP,
    HC_FRAME_POINTER = UNW_X86_64_RBP,
    HC_SPARE_REGISTER = UNW_X86_64_RBX, /* the loader's lazy binding keeps its frame here */
    HC_LINK_REGISTER = -1,
    HC_HAS_DECODER = true,
    HC_HAS_SIGNED_RETURNS = false,
    HC_TLS_IS_ABOVE_THREAD = false,
    HC_PLAIN_WORDS = 16, /* also the red zone */
    HC_UNWIND_COLUMNS = 17,
    HC_LARGEST_PAGE = 4096,
    HC_SIGNAL_CONTEXT_OFFSET = 0,
    HC_CODE_BYTES = 5,
    HC_SYSTEM_CALL_BYTES = 2,
};

#define HC_CALL_ON_STACK                                                                           \
    "push %rbp\n"                                                                                  \
    ".cfi_def_cfa_offset 16\n"                                                                     \
    ".cfi_offset %rbp, -16\n"                                                                      \
    "mov %rsp, %rbp\n"                                                                             \
    ".cfi_def_cfa_register %rbp\n"                                                                 \
    "mov %rdx, %rsp\n"                                                                             \
    "call *%rsi\n"                                                                                 \
    "leave\n"                                                                                      \
    ".cfi_def_cfa %rsp, 8\n"                                                                       \
    "ret\n"

static inline uintptr_t hc_context_register(const ucontext_t *context, int number)
{
    static const unsigned char place[] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
    };

    return (uintptr_t)context->uc_mcontext.gregs[place[number]];
}

#define HC_PERF_REGISTERS 0xff01ffULL

static inline void hc_context_from_perf(ucontext_t *context, const uint64_t *words)
{
    static const unsigned char place[] = {
        REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_RIP,
        REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15,
    };

    for (size_t i = 0; i < sizeof place; i++)
        context->uc_mcontext.gregs[place[i]] = (greg_t)words[i];
}

static inline void hc_context_set_frame(ucontext_t *context, uintptr_t program_counter,
                                        uintptr_t stack_pointer, uintptr_t frame_pointer)
{
    context->uc_mcontext.gregs[REG_RIP] = (greg_t)program_counter;
    context->uc_mcontext.gregs[REG_RSP] = (greg_t)stack_pointer;
    context->uc_mcontext.gregs[REG_RBP] = (greg_t)frame_pointer;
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

static inline int hc_words_pushed(const void *code)
{
    static const struct {
        char start[HC_CODE_BYTES];
        int words;
    } instructions[] = {
        {"\xf3\x0f\x1e\xfa", 0}, /* endbr64 */
        {"\x55", 0},             /* push %rbp */
        {"\x48\x89\xe5", 1},     /* mov %rsp, %rbp */
        {"\x48\x8b\xec", 1},     /* the same, as some compilers encode it */
        {"\xc3", 0},             /* ret */
        {"\xff\x25", 0},         /* jmp *slot(%rip), in a PLT stub */
        {"\xf2\xff\x25", 0},     /* the same with a bnd prefix */
    };

    for (size_t i = 0; i < sizeof instructions / sizeof *instructions; i++)
        if (memcmp(code, instructions[i].start, strlen(instructions[i].start)) == 0)
            return instructions[i].words;
    return -1;
}

/* The same in a stub that only aligns the stack around a call, as those of `python -X perf` do. */
static inline int hc_words_pushed_in_stub(const void *code)
{
    static const char stub[] = "\x48\x83\xec\x08" /* sub $8, %rsp */
                               "\xff\xd1"         /* call *%rcx */
                               "\x48\x83\xc4\x08" /* add $8, %rsp */
                               "\xc3";            /* ret */
    enum { CALL_AT = 4, ADD_AT = 6 };

    if (memcmp(code, stub + CALL_AT, HC_CODE_BYTES) == 0 ||
        memcmp(code, stub + ADD_AT, HC_CODE_BYTES) == 0)
        return 1;
    return memcmp(code, stub, HC_CODE_BYTES) == 0 ? 0 : -1;
}

static inline uintptr_t hc_direct_callee(const unsigned char *call, uintptr_t return_address)
{
    int32_t distance = 0;

    memcpy(&distance, call + 1, sizeof distance);
    return *call == 0xe8 ? return_address + distance : 0;
}

/* `end` is where a call through a register or memory would return to; 7 bytes precede it. */
static inline bool hc_follows_indirect_call(const unsigned char *end)
{
    for (int length = 2; length <= 7; length++) {
        if (end[-length] != 0xff)
            continue;

        struct hc_instruction instruction = hc_decode(end - length, length);
        if (hc_is_call(instruction.effect) && instruction.length == length)
            return true;
    }
    return false;
}

static inline bool hc_sets_frame_pointer(const void *code, size_t size)
{
    return memmem(code, size, "\x48\x89\xe5", 3) || memmem(code, size, "\x48\x8b\xec", 3);
}

/* libc's way back from a handler has unwind data. */
static inline bool hc_is_signal_return(const void *code)
{
    (void)code;
    return false;
}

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
