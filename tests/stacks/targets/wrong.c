/* wrong.c - spins in functions whose unwind data is wrong, each in its own way. */
#include "support/target.h"

#define HUGE "0x80, 0x80, 0x80, 0x80, 0x80, 0x08" /* 2^38 as a LEB128 number */

#if defined(__x86_64__)
#define COUNTER "%rdi"
#define RETURN_COLUMN "%rip"
#define SPARE "%rbx"
#define POINT_INTO_LOOP "lea 1f+1(%rip), %rbx"
#define FROM_STACK_POINTER "0x77" /* DW_OP_breg7 */
#define ENTER "mov %rbx, %rsi"
#define LOOP_AND_LEAVE "1: imul %rax, %rax; dec %rdi; jnz 1b; mov %rsi, %rbx; ret"
#else
#define COUNTER "x0"
#define RETURN_COLUMN "x30"
#define SPARE "x19"
#define POINT_INTO_LOOP "adr x19, 1f+4"
#define FROM_STACK_POINTER "0x8f" /* DW_OP_breg31 */
#define ENTER "mov x1, x19"
#define LOOP_AND_LEAVE "1: mul x2, x2, x2; subs x0, x0, 1; b.ne 1b; mov x19, x1; ret"
#endif

#define EACH_LIE(LIE)                                                                              \
    LIE(far_cfa, ".cfi_def_cfa_offset 0x7000000")                                                  \
    LIE(low_cfa, ".cfi_def_cfa_offset -64")                                                        \
    LIE(odd_cfa, ".cfi_def_cfa_offset 11")                                                         \
    LIE(counter_as_cfa, ".cfi_def_cfa " COUNTER ", 0")                                             \
    LIE(null_cfa, ".cfi_escape 0x0f, 2, 0x30, 0x06")                                               \
    LIE(own_caller, ".cfi_def_cfa_offset 0; .cfi_same_value " RETURN_COLUMN)                       \
    LIE(endless_callers,                                                                           \
        POINT_INTO_LOOP "; .cfi_def_cfa_offset 0; .cfi_register " RETURN_COLUMN ", " SPARE)        \
    LIE(false_signal,                                                                              \
        ".cfi_signal_frame; .cfi_escape 0x0f, 3, " FROM_STACK_POINTER ", 0x08, 0x06")              \
    LIE(endless_expression, ".cfi_escape 0x0f, 3, 0x2f, 0xfd, 0xff")                               \
    LIE(much_remembered, ".rept 3000; .cfi_escape 0x0a; .endr")                                    \
    LIE(nothing_remembered, ".cfi_escape 0x0b")                                                    \
    LIE(huge_register, ".cfi_escape 0x09, 3, " HUGE)                                               \
    LIE(huge_cfa_register, ".cfi_escape 0x0c, " HUGE ", 8")                                        \
    LIE(odd_return_column, ".cfi_return_column 250")                                               \
    LIE(overflowing_division, ".cfi_escape 0x0f, 7, 0x31, 0x08, 63, 0x24, 0x09, 0xff, 0x1b")       \
    LIE(unknown_operation, ".cfi_escape 0x0f, 1, 0xee")

#define DEFINE(name, lie)                                                                          \
    void name(long turns);                                                                         \
    __asm__(".pushsection .text; .balign 4; .globl " #name "; .type " #name ", @function; " #name  \
            ": .cfi_startproc\n" ENTER "; " lie "\n" LOOP_AND_LEAVE "\n"                           \
            ".cfi_endproc; .size " #name ", . - " #name "; .popsection");
EACH_LIE(DEFINE)

static void spin_in(void (*function)(long), const char *name)
{
    for (double end = thread_ms() + 50; thread_ms() < end;)
        function(200000);
    puts(name);
}

int main(void)
{
#define SPIN(name, lie) spin_in(name, #name);
    EACH_LIE(SPIN)
}
