#include "stacks/arch/arch.h"

__asm__(".pushsection .text.hot\n" /* as HC_HOT does */
        ".balign 16\n"
        ".globl hc_call_on_stack\n"
        ".hidden hc_call_on_stack\n"
        ".type hc_call_on_stack, %function\n"
        "hc_call_on_stack:\n"
        ".cfi_startproc\n" HC_CALL_ON_STACK ".cfi_endproc\n"
        ".size hc_call_on_stack, . - hc_call_on_stack\n"
        ".popsection\n");
