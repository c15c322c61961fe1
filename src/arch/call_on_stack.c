#include "arch/arch.h"

#if defined(__x86_64__)
#define BODY                                                                                       \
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
#endif

__asm__(".pushsection .text\n"
        ".balign 16\n"
        ".globl hc_call_on_stack\n"
        ".hidden hc_call_on_stack\n"
        ".type hc_call_on_stack, %function\n"
        "hc_call_on_stack:\n"
        ".cfi_startproc\n" BODY ".cfi_endproc\n"
        ".size hc_call_on_stack, . - hc_call_on_stack\n"
        ".popsection\n");
