/* instructions.c - the decoder agrees with objdump on where libc's instructions end. */
#include "stacks/arch/instruction.h"
#include "support/support.h"

#if defined(__x86_64__)

/* objdump joins fwait to the instruction after it. */
#define LIST_ENCODINGS                                                                             \
    "for name in libc.so.6 libm.so.6; do objdump -d --insn-width=15 $(cc -print-file-name=$name);" \
    "done | awk -F '\\t' 'NF == 3 && $2 !~ /^9b/ && !seen[$2]++ { print $2 }'"

START_TEST(lengths_are_right)
{
    g_auto(GStrv) lines = g_strsplit(shell("%s", LIST_ENCODINGS).out, "\n", 0);
    int count = 0;
    int unknown = 0;

    for (char **line = lines; *line && **line; line++, count++) {
        unsigned char code[HC_LONGEST_INSTRUCTION] = {0};
        int length = 0;

        for (char *next = *line; *next && next[next != *line] > ' '; length++)
            code[length] = strtoul(next, &next, 16);

        struct hc_instruction instruction = hc_decode(code, sizeof code);
        if (instruction.effect == HC_EFFECT_UNKNOWN)
            unknown++;
        else if (instruction.length != length || hc_decode(code, length - 1).length != 0)
            ck_abort_msg("%s has %d bytes", *line, instruction.length);
    }
    ck_assert_int_gt(count, 50000);
    ck_assert_int_lt(unknown, count / 1000);
}
END_TEST

TEST_CASE("instructions")
{
    tcase_add_test(tests, lengths_are_right);
}

#endif
