/* ring.c - the ring keeps order, drops when full, and survives its writers' deaths and errors. */
#include "base/ring.h"
#include "support/support.h"

enum { WRITERS = 8, RECORDS_A_WRITER = 20000 };

/* Padded to any size with its number's low byte. */
struct record {
    uint32_t writer;
    uint32_t number;
    unsigned char padding[];
};

static struct hc_ring ring;
static struct hc_ring_reader reader;
static uint32_t numbers_written[WRITERS + 1];
static uint32_t numbers_read[WRITERS + 1];

static bool write_record(uint32_t writer, size_t size)
{
    struct hc_ring_write write;

    if (!hc_ring_begin(&ring, writer, size, 0, &write))
        return false;

    struct record *record = write.record;
    *record = (struct record){writer, numbers_written[writer]++};
    memset(record->padding, (unsigned char)record->number, size - sizeof *record);
    hc_ring_commit(&ring, &write);
    return true;
}

/* Check's assertions cost a system call even when they pass. */
static void check_record(const void *bytes, size_t size, G_GNUC_UNUSED void *context)
{
    const struct record *record = bytes;

    if (record->writer > WRITERS || record->number != numbers_read[record->writer]++)
        ck_abort_msg("record %u of writer %u is out of order", record->number, record->writer);
    for (size_t i = 0; i < size - sizeof *record; i++)
        if (record->padding[i] != (unsigned char)record->number)
            ck_abort_msg("record %u is damaged at byte %zu", record->number, i);
}

static size_t read_records(void)
{
    return hc_ring_read(&ring, &reader, check_record, NULL);
}

START_TEST(records_of_any_size_stay_whole_and_ordered_as_lanes_wrap)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);

    for (int round = 0; round < 40; round++) {
        size_t count = g_rand_int_range(random, 0, 60);

        for (size_t i = 0; i < count; i++)
            ck_assert(write_record(1, g_rand_int_range(random, 8, HC_LARGEST_RECORD + 1)));
        ck_assert_uint_eq(read_records(), count);
    }
    ck_assert_uint_gt(ring.lanes[1].head, 2 * HC_LANE_BYTES);
    ck_assert_uint_eq(reader.damaged_lanes, 0);
}

START_TEST(a_lane_that_is_read_in_time_keeps_to_its_first_page)
{
    for (int round = 0; round < 100; round++) {
        ck_assert(write_record(1, 1000) && write_record(1, 2000));
        ck_assert_uint_eq(read_records(), 2);
    }
    for (size_t i = 4096; i < HC_LANE_BYTES; i++)
        if (ring.bytes[0][i])
            ck_abort_msg("byte %zu was written", i);
}

START_TEST(a_full_ring_refuses_records_until_it_is_read)
{
    size_t written = 0;

    ck_assert(!write_record(1, HC_LARGEST_RECORD + 1));
    while (write_record(1, 1000))
        written++;
    ck_assert_uint_gt(written * 1000, sizeof ring.bytes * 95 / 100);
    ck_assert_uint_eq(read_records(), written);
    ck_assert(write_record(1, 1000));
    ck_assert_uint_eq(read_records(), 1);
}

START_TEST(room_that_is_spared_is_left_for_other_records)
{
    struct hc_ring_write write;
    size_t written = 0;

    while (hc_ring_begin(&ring, 1, 16, 10 * 1024, &write))
        hc_ring_commit(&ring, &write);
    while (write_record(1, 1000))
        written++;
    ck_assert_uint_eq(written, 10 * HC_RING_LANES);
}

START_TEST(passing_half_full_asks_once_for_the_reader)
{
    int wakes = 0;

    while (ring.lanes[0].head < HC_LANE_BYTES * 3 / 4) {
        struct hc_ring_write write;

        ck_assert(hc_ring_begin(&ring, 1, 1000, 0, &write));
        wakes += hc_ring_commit(&ring, &write);
        ck_assert_int_eq(wakes, ring.lanes[0].head >= HC_LANE_BYTES / 2);
    }
}

START_TEST(a_dead_writer_holds_up_no_other_and_its_lanes_can_be_freed)
{
    struct hc_ring_write abandoned;

    for (int lane = 0; lane < HC_RING_LANES; lane++) {
        ck_assert(write_record(1, 64));
        ck_assert_uint_eq(read_records(), 1);
        ck_assert(hc_ring_begin(&ring, 2, 64, 0, &abandoned));
    }
    hc_ring_free_lanes(&ring, 3);
    ck_assert(!write_record(1, 64));
    hc_ring_free_lanes(&ring, 2);
    ck_assert(write_record(1, 64));
    ck_assert_uint_eq(read_records(), 1);
}

static void *write_many(void *writer)
{
    for (int i = 0; i < RECORDS_A_WRITER; i++)
        while (!write_record(GPOINTER_TO_UINT(writer), 8 + i % 300))
            g_thread_yield();
    return NULL;
}

START_TEST(many_writers_lose_nothing_and_each_keeps_its_order)
{
    GThread *threads[WRITERS];

    for (int i = 0; i < WRITERS; i++)
        threads[i] = g_thread_new("writer", write_many, GUINT_TO_POINTER(i + 1));
    for (size_t read = 0; read < WRITERS * RECORDS_A_WRITER;)
        read += read_records();
    for (int i = 0; i < WRITERS; i++) {
        g_thread_join(threads[i]);
        ck_assert_uint_eq(numbers_read[i + 1], RECORDS_A_WRITER);
    }
    ck_assert_uint_eq(reader.damaged_lanes, 0);
}

static void check_size(G_GNUC_UNUSED const void *record, size_t size, G_GNUC_UNUSED void *context)
{
    if (size > HC_LARGEST_RECORD)
        ck_abort_msg("a record of %zu bytes", size);
}

static void scribble(GRand *random)
{
    struct hc_lane *lane = &ring.lanes[0];
    const uint64_t values[] = {
        g_rand_int(random) * 0x100000001ULL,
        g_rand_int_range(random, 0, HC_LANE_BYTES),
        lane->head + g_rand_int_range(random, -100, 100),
        UINT64_MAX - g_rand_int_range(random, 0, 32),
        0,
    };
    uint64_t value = values[g_rand_int_range(random, 0, G_N_ELEMENTS(values))];
    uint64_t place = reader.tails[0] + g_rand_int_range(random, 0, 100);

    switch (g_rand_int_range(random, 0, 6)) {
    case 0:
        lane->head = value;
        break;
    case 1:
        lane->tail = value;
        break;
    case 2:
        ring.committed = value;
        break;
    default:
        memcpy(&ring.bytes[0][place % HC_LANE_BYTES / 8 * 8], &value, sizeof value);
    }
}

START_TEST(a_scribbled_ring_neither_crashes_nor_hangs_the_reader)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);

    for (int round = 0; round < 3000; round++) {
        for (int i = 0; i < 5; i++)
            write_record(1, g_rand_int_range(random, 8, 100));
        scribble(random);
        hc_ring_read(&ring, &reader, check_size, NULL);
    }
    ck_assert_uint_gt(reader.damaged_lanes, 0);
}

TEST_CASE("ring")
{
    tcase_add_loop_test(tests, records_of_any_size_stay_whole_and_ordered_as_lanes_wrap, 0, 3);
    tcase_add_test(tests, a_lane_that_is_read_in_time_keeps_to_its_first_page);
    tcase_add_test(tests, a_full_ring_refuses_records_until_it_is_read);
    tcase_add_test(tests, room_that_is_spared_is_left_for_other_records);
    tcase_add_test(tests, passing_half_full_asks_once_for_the_reader);
    tcase_add_test(tests, a_dead_writer_holds_up_no_other_and_its_lanes_can_be_freed);
    tcase_add_test(tests, many_writers_lose_nothing_and_each_keeps_its_order);
    tcase_add_loop_test(tests, a_scribbled_ring_neither_crashes_nor_hangs_the_reader, 0, 10);
}
