/* assembly.c - for x86-64: spends its time in the assembly that its argument names. */
#include "support/target.h"

#if defined(__x86_64__)

#define BEGIN(name)                                                                                \
    ".pushsection .text; .balign 16; .globl " #name "; .type " #name ", @function; " #name ": "
#define END(name) "\n.size " #name ", . - " #name "; .popsection\n"
#define BARE(name, code)                                                                           \
    void name(void);                                                                               \
    __asm__(BEGIN(name) code END(name))
#define DESCRIBED(name, code) BARE(name, ".cfi_startproc\n" code "\n.cfi_endproc")
#define SPIN "mov $20, %ecx; 1: dec %ecx; jnz 1b;"

/* It also leaves a stale return address on top of its frame. */
BARE(pushes, "push %rbp; push %rbx; mov 16(%rsp), %rax; push %rax; xor %ebp, %ebp;" SPIN
             "add $8, %rsp; pop %rbx; pop %rbp; ret");

/* Its helper is called with the stack out of alignment, and shares its frame. */
BARE(helper, SPIN "rep ret");
BARE(realigns, "push %rbp; mov %rsp, %rax; and $-64, %rsp; sub $136, %rsp; mov %rax, 128(%rsp);"
               "mov $1, %ebp; call helper;" SPIN "mov 128(%rsp), %rsp; pop %rbp; ret");
BARE(frameless, "call helper;" SPIN "ret");

BARE(switches, "push %rbx; lea 2f(%rip), %rax;" SPIN "jmp *%rax; 2:" SPIN "pop %rbx; jmp helper");

/* The next function's `ret` lies on its first path. */
BARE(may_abort, "push %rbx;" SPIN "jz 2f; call abort@PLT; ret; 2: pop %rbx; ret");

/* As nasm leaves it. */
void sizeless(void);
__asm__(".pushsection .text; .globl sizeless; sizeless: push %rbx;" SPIN "pop %rbx; ret\n"
        ".popsection");

DESCRIBED(described_leaf, SPIN "ret");
DESCRIBED(in_rax, "mov %rsp, %rax; .cfi_def_cfa_register %rax; and $-64, %rsp; sub $64, %rsp;"
                  "call described_leaf; mov %rax, %rsp; .cfi_def_cfa_register %rsp; ret");

DESCRIBED(spoils_r12, "push %r12; .cfi_def_cfa_offset 16; .cfi_offset %r12, -16; xor %r12d, %r12d;"
                      "call in_rax; pop %r12; .cfi_def_cfa_offset 8; .cfi_restore %r12; ret");
DESCRIBED(in_r12, "push %r12; .cfi_def_cfa_offset 16; .cfi_offset %r12, -16; mov %rsp, %r12;"
                  ".cfi_def_cfa_register %r12; and $-64, %rsp; call spoils_r12; mov %r12, %rsp;"
                  ".cfi_def_cfa_register %rsp; pop %r12; .cfi_def_cfa_offset 8; ret");

/* The CFA is *(rsp + 8 + r9 * 8) + 8. */
DESCRIBED(indexed,
          "mov %rsp, %rax; .cfi_def_cfa_register %rax; mov $5, %r9d; sub $128, %rsp;"
          "mov %rax, 8(%rsp,%r9,8);"
          ".cfi_escape 0x0f, 10, 0x77, 8, 0x79, 0, 0x38, 0x1e, 0x22, 0x06, 0x23, 8;"
          "call described_leaf;" SPIN "mov 8(%rsp,%r9,8), %rsp; .cfi_def_cfa %rsp, 8; ret");

/* Its instructions alone do not tell its frame's size. */
DESCRIBED(varies, "mov $24, %edx; sub %rdx, %rsp; .cfi_def_cfa_offset 32;" SPIN
                  "add %rdx, %rsp; .cfi_def_cfa_offset 8; ret");

/* Nothing tells where this frame ends, and rbp leads to a record that is none. */
BARE(hidden,
     "push %rbp; mov $16, %edx; sub %rdx, %rsp; lea helper(%rip), %rax; mov %rax, 8(%rsp);"
     "movq $0, (%rsp); mov %rsp, %rbp; mov $2000, %ecx; 1: dec %ecx; jnz 1b; add %rdx, %rsp;"
     "pop %rbp; ret");

/* The same, but rbp leads to its caller's record. */
BARE(borrows,
     "mov $16, %edx; sub %rdx, %rsp; movq $0, (%rsp); mov $2000, %ecx; 1: dec %ecx; jnz 1b;"
     "add %rdx, %rsp; ret");
BARE(lends, "push %rbp; mov %rsp, %rbp; call borrows; pop %rbp; ret");

#define LONG_SPIN "mov $20000, %ecx; 1: dec %ecx; jnz 1b;"

/* It builds its frame and takes it down in loops, and the frame is full of return addresses. */
BARE(pops_in_loop,
     "mov (%rsp), %rax; mov $3, %edx; 3: push %rax; dec %edx; jnz 3b; mov $3, %edx;" LONG_SPIN
     "2: pop %rax; dec %edx; jnz 2b; ret");

/* It holds its return address in a register, over a stale one from a call to its neighbour. */
BARE(neighbour, "mov (%rsp), %rax; ret");
BARE(pops_return, "pop %r11;" LONG_SPIN "jmp *%r11");
BARE(leaves_stale, "call neighbour; push %rax; call pops_return; pop %rax; ret");

/* Its unwind data points at a zero. */
DESCRIBED(finds_null, "push $0; mov $2000, %ecx; 1: dec %ecx; jnz 1b; pop %rax; ret");

static void (*under_test)(void);

KEEP static void repeat(void)
{
    while (thread_ms() < 150)
        for (int i = 0; i < 5000; i++)
            under_test();
    puts("ok");
    exit(0);
}

/* Three ways to begin a fiber. Each takes the stack's top and the function. */
#define FIBER_STARTER(name, code)                                                                  \
    void name(void *top, void (*function)(void));                                                  \
    __asm__(BEGIN(name) "mov %rdi, %rsp; mov $1, %ebp;" code END(name))
FIBER_STARTER(plants_label, "lea 1f(%rip), %rax; push %rax; jmp *%rsi; 1: call _exit@PLT; hlt");
FIBER_STARTER(plants_function, "lea abort_fiber(%rip), %rax; push %rax; jmp *%rsi");
FIBER_STARTER(calls_and_traps, "call *%rsi; ud2");

KEEP void abort_fiber(void)
{
    abort();
}

int main(int argc, char **argv)
{
#define CASE(name)                                                                                 \
    {                                                                                              \
#name, name                                                                                \
    }
    static const struct target_case functions[] = {
        CASE(pushes),   CASE(realigns), CASE(frameless),  CASE(switches),     CASE(may_abort),
        CASE(sizeless), CASE(in_rax),   CASE(in_r12),     CASE(indexed),      CASE(varies),
        CASE(hidden),   CASE(lends),    CASE(finds_null), CASE(pops_in_loop), CASE(leaves_stale),
    };
    static const struct {
        const char *name;
        void (*start)(void *top, void (*function)(void));
    } fibers[] = {CASE(plants_label), CASE(plants_function), CASE(calls_and_traps)};
    static _Alignas(16) char stack[1 << 17];

    REQUIRE(argc == 2);
    under_test = pushes;
    for (size_t i = 0; i < sizeof fibers / sizeof *fibers; i++)
        if (strcmp(argv[1], fibers[i].name) == 0)
            fibers[i].start(stack + sizeof stack - 64, repeat);
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        if (strcmp(argv[1], functions[i].name) == 0)
            under_test = functions[i].run;
    repeat();
}

#else

int main(void)
{
    return TARGET_IS_BROKEN;
}

#endif
