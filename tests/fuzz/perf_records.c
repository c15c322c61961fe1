/*
 * perf_records.c - a ring of perf records, in any order and with any contents.
 *
 * Only the kernel writes a ring, so each is framed as perf_event_open(2) says. But a target chooses
 * its registers, stack and names, and any record may be lost.
 */
#include "channel/channel.h"
#include "collector/sources/followed.h"
#include "fuzz/fuzz.h"
#include "stacks/arch/arch.h"

#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

enum { RING_BYTES = 1 << 13, WORD = 8, CODE = 1 << 20, STACK = 1 << 28, NAME_BYTES = 16 };

static void add_word(GByteArray *record, uint64_t word)
{
    g_byte_array_append(record, (const guint8 *)&word, sizeof word);
}

/* A pid and a tid, each one of a few. */
static uint64_t take_ids(struct input *input)
{
    uint64_t choice = take_number(input, 1);

    return (NO_SUCH_PID + choice % 4) << 32 | (NO_SUCH_PID + choice / 4 % 4);
}

/* Most lie in the code or in the stack. */
static uint64_t take_address(struct input *input)
{
    switch (take_number(input, 1) % 4) {
    case 0:
        return STACK + take_number(input, 1) * WORD;
    case 1:
        return take_number(input, WORD);
    default:
        return CODE + take_number(input, 3) % (2 << 20);
    }
}

static void add_addresses(GByteArray *record, struct input *input, size_t count)
{
    while (count--)
        add_word(record, take_address(input));
}

static void add_sample(GByteArray *record, struct input *input)
{
    size_t chain_length = take_number(input, 1) % 8;
    size_t stack_words = take_number(input, 1) % 64;
    uint64_t abi = take_number(input, 1) % 3;

    add_word(record, chain_length);
    add_addresses(record, input, chain_length);
    add_word(record, abi);
    if (abi == PERF_SAMPLE_REGS_ABI_NONE)
        stack_words = 0;
    else
        add_addresses(record, input, __builtin_popcountll(HC_PERF_REGISTERS));
    add_word(record, stack_words * WORD);
    add_addresses(record, input, stack_words);
    if (stack_words > 0)
        add_word(record, take_number(input, 2) % (stack_words * WORD + 1));
}

static void add_text(GByteArray *record, const char *text)
{
    g_byte_array_append(record, (const guint8 *)text, strlen(text));
    g_byte_array_append(record, (const guint8[WORD]){0}, WORD - record->len % WORD);
}

/* Of libc, whose unwind data is then applied to any address, or of no file. */
static void add_mapping(GByteArray *record, struct input *input)
{
    Dl_info libc;
    struct stat status;

    g_assert(dladdr(stdin, &libc) && stat(libc.dli_fname, &status) == 0);
    add_word(record, CODE + take_number(input, 1) * 4096);
    add_word(record, (1 + take_number(input, 2)) * 4096);
    add_word(record, take_number(input, 1) * 4096);
    add_word(record, 0);
    add_word(record, status.st_ino);
    add_word(record, 0);
    add_word(record, 0);
    add_text(record, take_number(input, 1) % 2 ? "//anon" : libc.dli_fname);
}

static void add_body(GByteArray *record, uint32_t type, uint64_t origin, struct input *input)
{
    char name[NAME_BYTES] = "";
    uint64_t ids = take_ids(input);

    if (type == PERF_RECORD_FORK && ids >> 32 == (uint32_t)origin)
        ids += 4ULL << 32; /* no process is its own child */
    if (type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT) {
        add_word(record, (uint32_t)ids);
        add_word(record, ids >> 32);
        add_word(record, 0);
        return;
    }
    add_word(record, ids);
    if (type == PERF_RECORD_MMAP2) {
        add_mapping(record, input);
    } else if (type == PERF_RECORD_COMM) {
        take_bytes(input, name, sizeof name - 1);
        add_text(record, name);
    } else {
        add_word(record, take_number(input, 2));
    }
}

static GByteArray *take_record(struct input *input)
{
    static const uint32_t types[] = {PERF_RECORD_SAMPLE,  PERF_RECORD_MMAP2, PERF_RECORD_COMM,
                                     PERF_RECORD_FORK,    PERF_RECORD_EXIT,  PERF_RECORD_LOST,
                                     PERF_RECORD_THROTTLE};
    uint64_t choice = take_number(input, 1);
    struct perf_event_header header = {.type = types[choice / 2 % G_N_ELEMENTS(types)],
                                       .misc = choice % 2 ? PERF_RECORD_MISC_COMM_EXEC : 0};
    uint64_t origin = take_ids(input);
    GByteArray *record = g_byte_array_new();

    add_word(record, 0);
    if (header.type != PERF_RECORD_SAMPLE)
        add_body(record, header.type, origin, input);
    add_word(record, origin);
    add_word(record, take_number(input, 4));
    add_word(record, 1 + (take_number(input, 1) == UINT8_MAX));
    if (header.type == PERF_RECORD_SAMPLE)
        add_sample(record, input);
    header.size = record->len;
    memcpy(record->data, &header, sizeof header);
    return record;
}

FUZZ_TARGET(perf_records)
{
    static struct hc_channel channel;
    static struct hc_symbols *symbols;
    static uint64_t unwrapped[RING_BYTES / WORD];
    g_autofree struct perf_event_mmap_page *page = g_malloc0(getpagesize() + RING_BYTES);
    g_autofree struct hc_followed *followed = g_new0(struct hc_followed, 1);
    struct hc_perf_rings rings = {&(struct hc_perf_ring){.page = page}, 1, RING_BYTES,
                                  .unwrapped = unwrapped};

    if (!symbols)
        symbols = hc_symbols_new();
    followed->run.channel = &channel;
    followed->run.symbols = symbols;
    followed->rings = 1;
    followed->period_ns = 1000;
    hc_followed_init(followed);
    page->data_head = page->data_tail = take_number(&input, 2) * WORD;
    while (input.size > 0) {
        g_autoptr(GByteArray) record = take_record(&input);

        for (guint i = 0; i < record->len; i++)
            ((guint8 *)page)[getpagesize() + page->data_head++ % RING_BYTES] = record->data[i];
        hc_perf_rings_read(&rings, hc_followed_take, followed);
        g_assert(page->data_tail == page->data_head);
    }
    hc_followed_announce(followed);
    hc_followed_review(followed);
    hc_followed_clear(followed);
}
