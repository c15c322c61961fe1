#include "views/assembly/decoder.h"

#include "stacks/arch/instruction.h"
#include "views/assembly/capstone.h"
#include "views/shared/names.h"

#include <elf.h>

enum { AARCH64_INSTRUCTION_BYTES = 4 };

struct hc_decoder {
    csh handle;
    cs_insn *latest;
    bool is_x86;
};

struct hc_decoder *hc_decoder_new(guint16 machine, GError **error)
{
    struct hc_decoder decoder = {.is_x86 = machine == EM_X86_64};

    if (!hc_capstone_load(error))
        return NULL;
    if ((machine != EM_X86_64 && machine != EM_AARCH64) ||
        hc_capstone.open(decoder.is_x86 ? CS_ARCH_X86 : CS_ARCH_ARM64,
                         decoder.is_x86 ? CS_MODE_64 : CS_MODE_LITTLE_ENDIAN,
                         &decoder.handle) != CS_ERR_OK) {
        g_set_error(error, HC_VIEW_ERROR, 0, "only code for x86-64 or aarch64 can be shown");
        return NULL;
    }
    if (decoder.is_x86) /* as objdump, perf and gdb have it */
        hc_capstone.option(decoder.handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
    hc_capstone.option(decoder.handle, CS_OPT_DETAIL, CS_OPT_ON);
    decoder.latest = hc_capstone.malloc(decoder.handle);
    return g_memdup2(&decoder, sizeof decoder);
}

void hc_decoder_free(struct hc_decoder *decoder)
{
    hc_capstone.free(decoder->latest, 1);
    hc_capstone.close(&decoder->handle);
    g_free(decoder);
}

static bool is_in_group(const struct hc_decoder *decoder, cs_group_type group)
{
    return hc_capstone.insn_group(decoder->handle, decoder->latest, group);
}

/* Capstone 4 has aarch64's calls among the jumps, and x86's `loop` only as a relative branch. */
static enum hc_control_flow flow_of(const struct hc_decoder *decoder)
{
    unsigned id = decoder->latest->id;

    if (is_in_group(decoder, CS_GRP_CALL) ||
        (!decoder->is_x86 && (id == ARM64_INS_BL || id == ARM64_INS_BLR)))
        return HC_CONTROL_CALL;
    if (is_in_group(decoder, CS_GRP_RET))
        return HC_CONTROL_RETURN;
    if (is_in_group(decoder, CS_GRP_JUMP) || is_in_group(decoder, CS_GRP_BRANCH_RELATIVE))
        return HC_CONTROL_JUMP;
    return HC_CONTROL_NEXT;
}

/* A direct branch has its target as its last operand. */
static guint64 target_of(const struct hc_decoder *decoder)
{
    const cs_x86 *x86 = &decoder->latest->detail->x86;
    const cs_arm64 *arm = &decoder->latest->detail->arm64;

    if (decoder->is_x86)
        return x86->op_count == 1 && x86->operands->type == X86_OP_IMM ? x86->operands->imm : 0;

    const cs_arm64_op *last = arm->op_count ? &arm->operands[arm->op_count - 1] : NULL;
    return last && last->type == ARM64_OP_IMM ? last->imm : 0;
}

static struct hc_decoded as_bytes(const guint8 *code, size_t length)
{
    GString *text = g_string_new(".byte   ");

    for (size_t i = 0; i < length; i++)
        g_string_append_printf(text, "%s0x%02x", i ? "," : "", code[i]);
    return (struct hc_decoded){length, g_string_free(text, FALSE), .is_unknown = true};
}

/*
 * Capstone lacks some newer instructions, and misreads a few, such as AVX-512's with a rounding
 * mode. The unwinder knows their lengths, which keeps us in step and shows up a misreading.
 */
struct hc_decoded hc_decoder_read(struct hc_decoder *decoder, const guint8 *code, size_t size,
                                  guint64 address)
{
    const cs_insn *latest = decoder->latest;
    size_t length = decoder->is_x86 ? hc_decode(code, size).length : AARCH64_INSTRUCTION_BYTES;
    const guint8 *rest = code;
    size_t left = size;

    if (!hc_capstone.disasm_iter(decoder->handle, &rest, &left, &address, decoder->latest) ||
        (length > 0 && latest->size != length))
        return as_bytes(code, CLAMP(length, 1, size));

    struct hc_decoded decoded = {
        .size = latest->size,
        .text = g_strchomp(g_strdup_printf("%-7s %s", latest->mnemonic, latest->op_str)),
        .flow = flow_of(decoder),
    };
    if (decoded.flow == HC_CONTROL_JUMP || decoded.flow == HC_CONTROL_CALL)
        decoded.target = target_of(decoder);
    return decoded;
}
