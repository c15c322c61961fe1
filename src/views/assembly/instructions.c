#include "views/assembly/instructions.h"

#include "collector/symbols/machine_code.h"
#include "stacks/arch/instruction.h"
#include "views/shared/names.h"

#include <stdlib.h>

enum { MOST_CODE_MB = 8 };

struct reading {
    struct hc_decoder *decoder;
    GArray *instructions;
    const struct hc_hit *hit; /* the first that no instruction has yet */
    const struct hc_hit *hits_end;
};

static void clear_instruction(void *instruction)
{
    g_free(((struct hc_timed_instruction *)instruction)->decoded.text);
}

/* For ranges and instructions, which both begin with an address. */
static int by_address(const void *left, const void *right)
{
    guint64 a = *(const guint64 *)left;
    guint64 b = *(const guint64 *)right;

    return (a > b) - (a < b);
}

static void join_ranges(GArray *ranges)
{
    struct hc_address_range *all = (void *)ranges->data;
    guint last = 0;

    g_array_sort(ranges, by_address);
    for (guint i = 1; i < ranges->len; i++) {
        if (all[i].start <= all[last].end)
            all[last].end = MAX(all[last].end, all[i].end);
        else
            all[++last] = all[i];
    }
    g_array_set_size(ranges, last + 1);
}

/* The function's own range, and that of each cold part that was sampled. */
static GArray *ranges_of(const struct hc_sampled_code *code, struct hc_binary *binary)
{
    GArray *ranges = g_array_new(FALSE, FALSE, sizeof(struct hc_address_range));
    struct hc_address_range own = {code->object->start,
                                   MAX(code->object->start, code->object->end)};

    if (code->compile)
        own = (struct hc_address_range){
            code->compile->start, code->compile->start + g_bytes_get_size(code->compile->code)};
    g_array_append_val(ranges, own);
    for (guint i = 0; binary && i < code->hits->len; i++) {
        guint64 address = g_array_index(code->hits, struct hc_hit, i).address;
        if (address >= own.start && address < own.end)
            continue;

        struct hc_address_range part = hc_binary_symbol_range(binary, address);
        if (part.start == part.end)
            part = (struct hc_address_range){address, address + 1};
        g_array_append_val(ranges, part);
    }
    join_ranges(ranges);
    return ranges;
}

/* How much of the instruction lies before a sampled address inside it; or all of it. */
static guint size_before_hit(const struct reading *reading, guint64 address, guint size)
{
    const struct hc_hit *hit = reading->hit;

    if (hit < reading->hits_end && hit->address == address)
        hit++;
    return hit < reading->hits_end ? MIN(hit->address - address, size) : size;
}

/*
 * A sample is at an instruction's start, or at the last byte of a call. One that is anywhere else
 * shows that decoding is out of step, as after data or in a block of unnamed code, and mends that.
 */
static struct hc_decoded decode_in_step(const struct reading *reading, const guint8 *bytes,
                                        size_t size, guint64 address)
{
    struct hc_decoded decoded = hc_decoder_read(reading->decoder, bytes, size, address);
    guint sound = size_before_hit(reading, address, decoded.size);

    if (sound == decoded.size || (decoded.flow == HC_CONTROL_CALL && sound == decoded.size - 1))
        return decoded;
    g_free(decoded.text);
    return hc_decoder_read(reading->decoder, bytes, sound, address);
}

/* The last instruction may run past the range, so `code` may have more. */
static void read_range(struct reading *reading, struct hc_address_range range, GBytes *code)
{
    gsize size = 0;
    const guint8 *bytes = g_bytes_get_data(code, &size);

    for (gsize done = 0; done < MIN(size, range.end - range.start);) {
        struct hc_timed_instruction next = {.address = range.start + done};

        next.decoded = decode_in_step(reading, bytes + done, size - done, next.address);
        done += next.decoded.size;
        for (; reading->hit < reading->hits_end &&
               reading->hit->address - next.address < next.decoded.size;
             reading->hit++)
            hc_weight_add(&next.weight, reading->hit->weight);
        g_array_append_val(reading->instructions, next);
    }
}

static bool read_ranges(struct reading *reading, const struct hc_sampled_code *code,
                        struct hc_binary *binary, GError **error)
{
    g_autoptr(GArray) ranges = ranges_of(code, binary);
    guint64 room = (guint64)MOST_CODE_MB << 20;

    for (guint i = 0; i < ranges->len; i++) {
        struct hc_address_range range = g_array_index(ranges, struct hc_address_range, i);
        guint64 size = range.end - range.start;

        if (size > room) {
            g_set_error(error, HC_VIEW_ERROR, 0, "the code is over the limit of %d MB",
                        MOST_CODE_MB);
            return false;
        }
        room -= size;

        g_autoptr(GBytes) bytes = binary ? hc_machine_code_at(hc_binary_file(binary), range.start,
                                                              size + HC_LONGEST_INSTRUCTION)
                                         : g_bytes_ref(code->compile->code);
        if (bytes)
            read_range(reading, range, bytes);
    }
    if (reading->hit == reading->hits_end)
        return true;
    g_set_error(error, HC_VIEW_ERROR, 0,
                "%s has no code at 0x%" G_GINT64_MODIFIER "x, where a sample was taken%s",
                binary ? hc_binary_path(binary) : "the log", reading->hit->address,
                binary ? "; it may hold only debug information" : "");
    return false;
}

static void mark_jumps(GArray *all)
{
    for (guint i = 0; i < all->len; i++) {
        struct hc_timed_instruction *jump = hc_instruction_at(all, i);
        struct hc_timed_instruction *target =
            jump->decoded.flow == HC_CONTROL_JUMP && jump->decoded.target
                ? bsearch(&jump->decoded.target, all->data, all->len, sizeof *jump, by_address)
                : NULL;

        if (target)
            target->is_target = jump->jumps_inside = true;
    }
}

GArray *hc_instructions_of(const struct hc_sampled_code *code, struct hc_binary *binary,
                           GError **error)
{
    struct hc_decoder *decoder = hc_decoder_new(
        binary ? hc_machine_of(hc_binary_file(binary)) : code->compile->machine, error);
    if (!decoder)
        return NULL;

    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(struct hc_timed_instruction));
    const struct hc_hit *hits = (const void *)code->hits->data;
    struct reading reading = {decoder, all, hits, hits + code->hits->len};
    g_array_set_clear_func(all, clear_instruction);

    bool is_read = read_ranges(&reading, code, binary, error);
    hc_decoder_free(decoder);
    if (!is_read)
        return NULL;
    mark_jumps(all);
    return g_steal_pointer(&all);
}
