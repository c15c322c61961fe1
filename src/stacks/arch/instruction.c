/*
 * A disassembler library would have to be loaded into every host and be safe in a handler. All that
 * is needed is each instruction's length, and the meaning of the few that manage a frame.
 */
#include "stacks/arch/instruction.h"

#include <libunwind.h>
#include <string.h>

#if defined(__x86_64__)

/*
 * What follows each opcode:
 *   .  nothing       m  ModRM            M  ModRM and a byte     Z  ModRM and 2 or 4 bytes
 *   b  a byte        w  2 bytes          d  4 bytes              z  2 or 4 bytes
 *   q  8 bytes       v  2, 4 or 8 bytes  p  it is a prefix       x  it is not followed
 */
// clang-format off
static const char one_byte_forms[] =
    "mmmmbzxxmmmmbzxx" "mmmmbzxxmmmmbzxx" "mmmmbzpxmmmmbzpx" "mmmmbzpxmmmmbzpx"
    "xxxxxxxxxxxxxxxx" "................" "xxxmppppzZbM...." "bbbbbbbbbbbbbbbb"
    "MZxMmmmmmmmmmmmm" "..........x....." "qqqq....bz......" "bbbbbbbbvvvvvvvv"
    "MMw.xxMZx.xx.bxx" "mmmmxxx.mmmmmmmm" "bbbbbbbbddxb...." "pxpp..mm......mm";
static const char two_byte_forms[] =
    "mmmmx.xxxxx.xm.M" "mmmmmmmmmmmmmmmm" "xxxxxxxxmmmmmmmm" "x.x.xxxxxxxxxxxx"
    "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "MMMMmmm.mmmmmmmm"
    "dddddddddddddddd" "mmmmmmmmmmmmmmmm" "xx.mMmxxxxxmMmmm" "mmmmmmmmmmMmmmmm"
    "mmMmMMMm........" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm";
// clang-format on

enum { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8 };
enum { ONE_BYTE_MAP, TWO_BYTE_MAP, MAP_0F38, MAP_0F3A };

struct encoding {
    const unsigned char *code;
    size_t size;
    size_t length; /* so far; beyond `size`, if the code ran out */
    bool is_16_bit;
    bool has_odd_address; /* by a segment, or of 32 bits */
    bool is_vector;
    int rex;
    int map;
    int opcode;
    int extension; /* ModRM's middle field, where it is part of the opcode */
    int named;     /* the same field, as a register */
    int direct;    /* the other operand, if it is a register */
    int base;      /* or else its address, if that is just a register and a displacement */
    bool is_at_fixed_place;
    int32_t displacement;
    int32_t immediate;
};

static int next_byte(struct encoding *encoding)
{
    size_t at = encoding->length++;

    return at < encoding->size ? encoding->code[at] : 0;
}

/* Keeps the low four bytes of a longer one. */
static int32_t next_number(struct encoding *encoding, int bytes)
{
    uint64_t number = 0;

    for (int i = 0; i < bytes; i++)
        number |= (uint64_t)next_byte(encoding) << 8 * i;
    return bytes == 1 ? (int8_t)number : (int32_t)number;
}

static int register_of(int field, bool is_extended)
{
    static const unsigned char numbers[] = {
        UNW_X86_64_RAX, UNW_X86_64_RCX, UNW_X86_64_RDX, UNW_X86_64_RBX,
        UNW_X86_64_RSP, UNW_X86_64_RBP, UNW_X86_64_RSI, UNW_X86_64_RDI,
    };

    return is_extended ? UNW_X86_64_R8 + (field & 7) : numbers[field & 7];
}

static void read_opcode(struct encoding *encoding)
{
    int byte = next_byte(encoding);

    for (; one_byte_forms[byte] == 'p' || byte >> 4 == 4; byte = next_byte(encoding)) {
        encoding->rex = byte >> 4 == 4 ? byte : 0;
        encoding->is_16_bit |= byte == 0x66;
        encoding->has_odd_address |= byte == 0x64 || byte == 0x65 || byte == 0x67;
    }
    if (byte == 0xc5 || byte == 0xc4 || byte == 0x62) { /* short VEX, long VEX and EVEX */
        int first = next_byte(encoding);

        encoding->is_vector = true;
        encoding->map = byte == 0xc5 ? TWO_BYTE_MAP : first & 7;
        encoding->length += byte == 0xc5 ? 0 : byte == 0xc4 ? 1 : 2;
        byte = next_byte(encoding);
    } else if (byte == 0x0f) {
        byte = next_byte(encoding);
        encoding->map = byte == 0x38 ? MAP_0F38 : byte == 0x3a ? MAP_0F3A : TWO_BYTE_MAP;
        if (encoding->map != TWO_BYTE_MAP)
            byte = next_byte(encoding);
    }
    encoding->opcode = byte;
}

static int form_of(const struct encoding *encoding)
{
    switch (encoding->map) {
    case ONE_BYTE_MAP:
        return encoding->is_vector ? 'x' : one_byte_forms[encoding->opcode];
    case TWO_BYTE_MAP:
        return two_byte_forms[encoding->opcode];
    case MAP_0F3A:
        return 'M';
    default:
        return 'm';
    }
}

static void read_modrm(struct encoding *encoding)
{
    int modrm = next_byte(encoding);
    int mode = modrm >> 6;
    int field = modrm & 7;
    bool has_index = false;

    encoding->extension = modrm >> 3 & 7;
    encoding->named = register_of(encoding->extension, encoding->rex & REX_R);
    if (mode == 3) {
        encoding->direct = register_of(field, encoding->rex & REX_B);
        return;
    }
    if (field == 4) {
        int sib = next_byte(encoding);

        has_index = (sib >> 3 & 7) != 4 || encoding->rex & REX_X;
        field = sib & 7;
    }

    bool has_base = mode != 0 || field != 5;
    encoding->displacement = next_number(encoding, mode == 1 ? 1 : mode == 2 || !has_base ? 4 : 0);
    encoding->is_at_fixed_place = !has_base && !has_index;
    if (has_base && !has_index && !encoding->has_odd_address)
        encoding->base = register_of(field, encoding->rex & REX_B);
}

static int immediate_bytes(const struct encoding *encoding, int form)
{
    int usual = encoding->is_16_bit && !(encoding->rex & REX_W) ? 2 : 4;

    if (encoding->map == ONE_BYTE_MAP && (encoding->opcode | 1) == 0xf7 && encoding->extension < 2)
        return encoding->opcode == 0xf6 ? 1 : usual; /* test */
    switch (form) {
    case 'b':
    case 'M':
        return 1;
    case 'w':
        return 2;
    case 'd':
        return 4;
    case 'z':
    case 'Z':
        return usual;
    case 'v':
        return encoding->rex & REX_W ? 8 : usual;
    case 'q':
        return encoding->has_odd_address && encoding->code[0] == 0x67 ? 4 : 8;
    default:
        return 0;
    }
}

static struct hc_instruction meaning(enum hc_effect effect, int subject, int base, int32_t number)
{
    return (struct hc_instruction){effect, 0, subject, base, number};
}

static struct hc_instruction plain(enum hc_effect effect, int32_t number)
{
    return meaning(effect, HC_NO_REGISTER, HC_NO_REGISTER, number);
}

static struct hc_instruction overwrite(int subject)
{
    return meaning(subject < 0 ? HC_EFFECT_NONE : HC_EFFECT_SET, subject, HC_NO_REGISTER, 0);
}

static struct hc_instruction meaning_of_move(const struct encoding *encoding)
{
    bool is_wide = encoding->rex & REX_W;
    int named = encoding->named;
    int direct = encoding->direct;

    if (encoding->opcode == 0x89) {
        if (!is_wide)
            return overwrite(direct);
        return direct >= 0
                   ? meaning(HC_EFFECT_SET, direct, named, 0)
                   : meaning(HC_EFFECT_STORE, named, encoding->base, encoding->displacement);
    }
    if (!is_wide)
        return overwrite(named);
    if (direct >= 0)
        return meaning(HC_EFFECT_SET, named, direct, 0);
    return meaning(encoding->opcode == 0x8d ? HC_EFFECT_SET : HC_EFFECT_LOAD, named, encoding->base,
                   encoding->displacement);
}

static struct hc_instruction meaning_of_arithmetic_with_constant(const struct encoding *encoding)
{
    enum { ADD = 0, SUBTRACT = 5, COMPARE = 7 };
    int operation = encoding->extension;
    int subject = encoding->direct;

    if (operation == COMPARE || subject < 0)
        return plain(HC_EFFECT_NONE, 0);
    if (!(encoding->rex & REX_W) || (operation != ADD && operation != SUBTRACT))
        return overwrite(subject);
    return meaning(HC_EFFECT_SET, subject, subject,
                   operation == ADD ? encoding->immediate
                                    : (int32_t) - (int64_t)encoding->immediate);
}

static struct hc_instruction meaning_of_indirect(const struct encoding *encoding)
{
    enum { INCREMENT, DECREMENT, CALL, JUMP = 4, PUSH = 6 };
    bool is_imported = encoding->is_at_fixed_place;

    switch (encoding->extension) {
    case INCREMENT:
    case DECREMENT:
        return overwrite(encoding->direct);
    case CALL:
        return plain(is_imported ? HC_EFFECT_IMPORTED_CALL : HC_EFFECT_COMPUTED_CALL, 0);
    case JUMP:
        return plain(is_imported ? HC_EFFECT_IMPORTED_JUMP : HC_EFFECT_COMPUTED_JUMP, 0);
    case PUSH:
        return meaning(HC_EFFECT_PUSH, encoding->direct, HC_NO_REGISTER, 0);
    default:
        return plain(HC_EFFECT_UNKNOWN, 0);
    }
}

/*
 * Most writes to a register are left out. What they leave there is data, and code that keeps to the
 * calling convention never returns through data, or hands it back in a saved register.
 */
static struct hc_instruction meaning_of_one_byte(const struct encoding *encoding)
{
    int opcode = encoding->opcode;
    int in_opcode = register_of(opcode, encoding->rex & REX_B);

    switch (opcode) {
    case 0x00 ... 0x37: /* arithmetic */
        return overwrite(opcode % 8 == 1   ? encoding->direct
                         : opcode % 8 == 3 ? encoding->named
                                           : HC_NO_REGISTER);
    case 0x50 ... 0x57:
        return meaning(HC_EFFECT_PUSH, in_opcode, HC_NO_REGISTER, 0);
    case 0x58 ... 0x5f:
        return meaning(HC_EFFECT_POP, in_opcode, HC_NO_REGISTER, 0);
    case 0x68:
    case 0x6a:
    case 0x9c:
        return plain(HC_EFFECT_PUSH, 0);
    case 0x9d:
        return plain(HC_EFFECT_POP, 0);
    case 0x8f: /* the rest are AMD's XOP */
        return meaning(encoding->extension ? HC_EFFECT_UNKNOWN : HC_EFFECT_POP, encoding->direct,
                       HC_NO_REGISTER, 0);
    case 0x70 ... 0x7f:
    case 0xe0 ... 0xe3:
        return plain(HC_EFFECT_BRANCH, encoding->immediate);
    case 0x81:
    case 0x83:
        return meaning_of_arithmetic_with_constant(encoding);
    case 0x87: /* xchg */
        return overwrite(encoding->direct == UNW_X86_64_RSP ? encoding->direct : encoding->named);
    case 0x89:
    case 0x8b:
    case 0x8d:
        return meaning_of_move(encoding);
    case 0xb8 ... 0xbf:
        return overwrite(in_opcode);
    case 0xc2:
    case 0xc3:
        return plain(HC_EFFECT_RETURN, encoding->immediate);
    case 0xc9:
        return plain(HC_EFFECT_LEAVE, 0);
    case 0xcc:
    case 0xf4:
        return plain(HC_EFFECT_TRAP, 0);
    case 0xe8:
        return plain(HC_EFFECT_CALL, encoding->immediate);
    case 0xe9:
    case 0xeb:
        return plain(HC_EFFECT_JUMP, encoding->immediate);
    case 0xff:
        return meaning_of_indirect(encoding);
    default:
        return plain(HC_EFFECT_NONE, 0);
    }
}

static struct hc_instruction meaning_of(const struct encoding *encoding)
{
    if (encoding->map == ONE_BYTE_MAP)
        return meaning_of_one_byte(encoding);
    if (encoding->map != TWO_BYTE_MAP || encoding->is_vector)
        return plain(HC_EFFECT_NONE, 0);
    switch (encoding->opcode) {
    case 0x05:
        return plain(HC_EFFECT_SYSTEM_CALL, 0);
    case 0x0b:
        return plain(HC_EFFECT_TRAP, 0);
    case 0x80 ... 0x8f:
        return plain(HC_EFFECT_BRANCH, encoding->immediate);
    default:
        return plain(HC_EFFECT_NONE, 0);
    }
}

struct hc_instruction hc_decode(const unsigned char *code, size_t size)
{
    struct encoding encoding = {
        .code = code, .size = size, .direct = HC_NO_REGISTER, .base = HC_NO_REGISTER};

    read_opcode(&encoding);

    int form = form_of(&encoding);
    if (form == 'm' || form == 'M' || form == 'Z')
        read_modrm(&encoding);
    encoding.immediate = next_number(&encoding, immediate_bytes(&encoding, form));
    if (form == 'x' || encoding.length > size)
        return plain(HC_EFFECT_UNKNOWN, 0);

    struct hc_instruction instruction = meaning_of(&encoding);
    instruction.length = (int)encoding.length;
    return instruction;
}

#else

struct hc_instruction hc_decode(const unsigned char *code, size_t size)
{
    (void)code, (void)size;
    return (struct hc_instruction){.effect = HC_EFFECT_UNKNOWN};
}

#endif
