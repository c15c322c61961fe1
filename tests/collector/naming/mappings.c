/* mappings.c - binaries are held while they may be mapped, and found again if they come back. */
#include "collector/naming/mappings.h"

#include "support/support.h"

enum { PLUGINS = 3 * HC_DESCRIBED_MODULES, FEW = 50, MODULE_BYTES = 0x10000 };

static struct hc_symbols *symbols;
static struct hc_mappings *mappings;
static int drops;

static void count_drop(struct hc_binary *binary G_GNUC_UNUSED, void *context G_GNUC_UNUSED)
{
    drops++;
}

static void set_up(void)
{
    symbols = hc_symbols_new();
    mappings = hc_mappings_new(symbols, &(struct hc_process_record){0});
    drops = 0;
    hc_symbols_watch_drops(symbols, count_drop, NULL);
}

static void tear_down(void)
{
    g_clear_pointer(&mappings, hc_mappings_free);
    hc_symbols_free(symbols);
}

/* The module's path is its stamp. */
static void load(uint32_t stamp, uint64_t bias)
{
    enum { PATH_BYTES = 16 };
    g_autofree struct hc_module_record *record = g_malloc0(sizeof *record + PATH_BYTES);

    record->module = stamp;
    record->bias = bias;
    record->address = bias + MODULE_BYTES / 2;
    g_snprintf(record->path, PATH_BYTES, "%u", stamp);

    struct hc_binary *binary =
        hc_symbols_capture(symbols, &(struct hc_loaded_module){.path = record->path});
    hc_mappings_add(mappings, record, binary);
    hc_binary_release(binary);
}

static void assert_known(uint32_t stamp)
{
    const struct hc_mapping *mapping = hc_mappings_find(mappings, stamp);

    ck_assert_ptr_nonnull(mapping);
    ck_assert_uint_eq(g_ascii_strtoull(hc_binary_path(mapping->binary), NULL, 10), stamp);
}

START_TEST(loaded_modules_are_held_until_the_process_ends)
{
    for (uint32_t stamp = 1; stamp <= PLUGINS; stamp++)
        load(stamp, (uint64_t)stamp * MODULE_BYTES);
    for (uint32_t stamp = 1; stamp <= PLUGINS; stamp++)
        assert_known(stamp);
    ck_assert_int_eq(drops, 0);
    g_clear_pointer(&mappings, hc_mappings_free);
    ck_assert_int_gt(drops, PLUGINS - FEW);
}

START_TEST(a_replaced_module_is_let_go_but_can_come_back)
{
    for (uint32_t stamp = 1; stamp <= PLUGINS; stamp++)
        load(stamp, MODULE_BYTES + stamp % 3 * 0x1000);
    ck_assert_int_gt(drops, PLUGINS - FEW);
    ck_assert_ptr_null(hc_mappings_find(mappings, 1));

    /* The process would describe none of these again. */
    for (int round = 0; round < 2; round++)
        for (uint32_t stamp = PLUGINS - HC_DESCRIBED_MODULES + 1; stamp <= PLUGINS; stamp++)
            assert_known(stamp);
}

START_TEST(a_module_may_be_described_many_times)
{
    for (uint32_t i = 0; i < PLUGINS; i++)
        load(1 + i % 20, MODULE_BYTES);
    for (uint32_t stamp = 1; stamp <= 20; stamp++)
        assert_known(stamp);
    ck_assert_int_eq(drops, 0);
}

TEST_CASE("mappings")
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, loaded_modules_are_held_until_the_process_ends);
    tcase_add_test(tests, a_replaced_module_is_let_go_but_can_come_back);
    tcase_add_test(tests, a_module_may_be_described_many_times);
}
