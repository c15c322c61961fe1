/* records.c - every mark through the writer and the reader, and PyPy's own logs. */
#include "model/jitlog/input.h"
#include "model/jitlog/reader.h"
#include "model/jitlog/writer.h"
#include "support/support.h"

#define SPAN(span) (int)(span).size, (span).bytes

static const char *const mark_names[] = {"INPUT_ARGS",
                                         "RESOP_META",
                                         "RESOP",
                                         "RESOP_DESCR",
                                         "ASM_ADDR",
                                         "ASM",
                                         "TRACE",
                                         "TRACE_OPT",
                                         "TRACE_ASM",
                                         "STITCH_BRIDGE",
                                         "START_TRACE",
                                         "JITLOG_COUNTER",
                                         "INIT_MERGE_POINT",
                                         "JITLOG_HEADER",
                                         "MERGE_POINT",
                                         "COMMON_PREFIX",
                                         "ABORT_TRACE",
                                         "SOURCE_CODE",
                                         "REDIRECT_ASSEMBLER",
                                         "TMP_CALLBACK"};

struct reading {
    GString *text;
    guint marks[HC_MARKS_END];
};

static void describe_values(GString *text, const struct hc_merge_value *values, guint count)
{
    for (guint i = 0; i < count; i++) {
        g_autofree char *joined = hc_merge_value_text(&values[i]);
        g_string_append_printf(text, "[%u %s %lu]", values[i].slot.meaning, joined,
                               values[i].number);
    }
}

static bool describe(const struct hc_jitlog_record *it, void *context, G_GNUC_UNUSED GError **error)
{
    struct reading *reading = context;
    GString *text = reading->text;
    reading->marks[it->mark]++;
    g_string_append_printf(text, "%s ", mark_names[it->mark - HC_MARK_INPUT_ARGS]);
#define SHOW(mark, ...)                                                                            \
    case HC_MARK_##mark:                                                                           \
        g_string_append_printf(text, __VA_ARGS__);                                                 \
        break
    switch (it->mark) {
        SHOW(HEADER, "%d %.*s", it->header.is_32_bit, SPAN(it->header.machine));
        SHOW(RESOP_META, "%u %u %.*s", it->resop_meta.count, it->resop_meta.names[1].op,
             SPAN(it->resop_meta.names[1].name));
        SHOW(SOURCE_CODE, "%.*s %u %u %.*s", SPAN(it->source_code.file),
             it->source_code.lines->line, it->source_code.lines->indent,
             SPAN(it->source_code.lines->text));
        SHOW(START_TRACE, "%lu %.*s %lu %.*s", it->start_trace.id, SPAN(it->start_trace.type),
             it->start_trace.ref, SPAN(it->start_trace.driver));
        SHOW(INPUT_ARGS, "%.*s", SPAN(it->input_args));
        SHOW(RESOP, "%u %.*s %.*s", it->resop.op, SPAN(it->resop.text), SPAN(it->resop.failargs));
        SHOW(RESOP_DESCR, "%.*s %lu %.*s", SPAN(it->resop.text), it->resop.descr,
             SPAN(it->resop.failargs));
        SHOW(INIT_MERGE_POINT, "%u", it->init_merge_point.count);
        SHOW(COMMON_PREFIX, "%u", it->common_prefix.slot);
        SHOW(ASM_ADDR, "%lu %lu", it->asm_addr.start, it->asm_addr.end);
        SHOW(ASM, "%u %zu", it->code.offset, it->code.bytes.size);
        SHOW(STITCH_BRIDGE, "%lu %lu", it->stitch.descr, it->stitch.start);
        SHOW(REDIRECT_ASSEMBLER, "%lu %lu %lu", it->redirect.old_descr, it->redirect.new_descr,
             it->redirect.target);
        SHOW(TMP_CALLBACK, "%lu %ld", it->tmp_callback.descr, it->tmp_callback.number);
        SHOW(COUNTER, "%lu %c %lu", it->counter.key, it->counter.type, it->counter.count);
    case HC_MARK_MERGE_POINT:
        describe_values(text, it->merge_point.values, it->merge_point.count);
        break;
    default:
        g_string_append_printf(text, "%lu", it->trace_id);
    }
    g_string_append_c(text, ';');
    return true;
}

static void assert_reads_as(const guint8 *bytes, size_t size, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct reading reading = {.text = text};
    struct hc_jitlog_reader *reader = hc_jitlog_reader_new(describe, &reading);
    for (size_t i = 0; i < size; i++)
        ck_assert(hc_jitlog_reader_feed(reader, bytes + i, 1, NULL));
    ck_assert_str_eq(text->str, expected);
    ck_assert_uint_eq(hc_jitlog_reader_offset(reader), size);
    hc_jitlog_reader_free(reader);
}

START_TEST(every_mark_comes_back)
{
    g_autoptr(GByteArray) out = g_byte_array_new();
    hc_jitlog_header(out, "x86_64");
    hc_jitlog_resop_meta(out, (const char *[]){"add", "guard"}, 2);
    hc_jitlog_source_code(out, "a.py", &(struct hc_source_code_line){7, 4, "pass"}, 1);
    hc_jitlog_start_trace(out, 1, "loop", 2, "vm");
    hc_jitlog_trace(out, 1);
    hc_jitlog_trace_opt(out, 1);
    hc_jitlog_trace_asm(out, 1);
    hc_jitlog_input_args(out, "i0,i1");
    hc_jitlog_init_merge_point(out, (struct hc_slot[]){{HC_SLOT_FILE, 's'}, {HC_SLOT_LINE, 'i'}},
                               2);
    hc_jitlog_common_prefix(out, 0, "lib/");
    hc_jitlog_merge_point(out, (struct hc_slot_value[]){{.text = "a.py"}, {.number = 9}}, 2);
    hc_jitlog_asm_addr(out, 16, G_MAXUINT64);
    hc_jitlog_resop(out, 1, "i2,i0", "i1");
    hc_jitlog_resop_descr(out, 1, "?,<G>", 3, "i0");
    hc_jitlog_asm(out, 5, "\x90\0\xc3", 3);
    hc_jitlog_stitch_bridge(out, 3, 16);
    hc_jitlog_redirect_assembler(out, 4, 5, 6);
    hc_jitlog_tmp_callback(out, 8, -1);
    hc_jitlog_counter(out, 1, 'e', 99);
    hc_jitlog_abort_trace(out, 1);
    assert_reads_as(out->data, out->len,
                    "JITLOG_HEADER 0 x86_64;RESOP_META 2 1 guard;SOURCE_CODE a.py 7 4 pass;"
                    "START_TRACE 1 loop 2 vm;TRACE 1;TRACE_OPT 1;TRACE_ASM 1;INPUT_ARGS i0,i1;"
                    "INIT_MERGE_POINT 2;COMMON_PREFIX 0;MERGE_POINT [1 a.py 0][2  9];"
                    "ASM_ADDR 16 18446744073709551615;RESOP 1 i2,i0 i1;RESOP_DESCR ?,<G> 3 i0;"
                    "ASM 5 3;STITCH_BRIDGE 3 16;REDIRECT_ASSEMBLER 4 5 6;TMP_CALLBACK 8 -1;"
                    "JITLOG_COUNTER 1 e 99;ABORT_TRACE 1;");
}

START_TEST(words_of_32_bits_and_a_prefix_that_splits_a_character)
{
    /* NOLINTNEXTLINE(bugprone-string-literal-with-embedded-nul): "x86" does follow a NUL */
    static const guint8 log[] = "\x1e\4\0\1\3\0\0\0"
                                "x86"
                                "\x1c\7\0\0\0l\2\0\0\0\0\0\0\0"
                                "\x1d\1\0\x08s"
                                "\x20\0\3\0\0\0gr\xc3"
                                "\x1f\0\2\0\0\0\xb6s"
                                "\x1f\xef";
    assert_reads_as(log, sizeof log - 1,
                    "JITLOG_HEADER 1 x86;JITLOG_COUNTER 7 l 2;INIT_MERGE_POINT 1;COMMON_PREFIX 0;"
                    "MERGE_POINT [8 gr\u00f6s 0];MERGE_POINT [8 gr\ufffd 0];");
}

static bool feed(const guint8 *bytes, size_t size, void *reader, GError **error)
{
    return hc_jitlog_reader_feed(reader, bytes, size, error);
}

static void note_progress(G_GNUC_UNUSED const char *path, guint64 done, guint64 size,
                          void *complete)
{
    *(bool *)complete = size > 0 && done == size;
}

#define PYPY SOURCE_DIR "/tests/model/jitlog/pypy/"

static const struct {
    const char *log;
    const char *marks;
} pypy_logs[] = {
    {PYPY "loops.jitlog", PYPY "loops.marks"},
    {PYPY "calls.jitlog.gz", PYPY "calls.marks"},
};

START_TEST(pypy_logs_are_read_whole)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct reading reading = {.text = text};
    struct hc_jitlog_reader *reader = hc_jitlog_reader_new(describe, &reading);
    bool complete = false;
    bool cut = true;
    struct hc_input_ending ending = {true, true};
    ck_assert(hc_input_read(pypy_logs[_i].log, feed, reader,
                            &(struct hc_progress){note_progress, &complete}, &ending, NULL));
    ck_assert(complete && !ending.is_cut && !ending.has_writer);
    ck_assert(hc_jitlog_reader_finish(reader, &cut, NULL) && !cut);
    hc_jitlog_reader_free(reader);

    g_string_truncate(text, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(mark_names); i++)
        g_string_append_printf(text, "%s\t%u\n", mark_names[i],
                               reading.marks[HC_MARK_INPUT_ARGS + i]);
    ck_assert_str_eq(text->str, shell("grep -v '^#' '%s'", pypy_logs[_i].marks).out);
}

TEST_CASE("records")
{
    tcase_add_test(tests, every_mark_comes_back);
    tcase_add_test(tests, words_of_32_bits_and_a_prefix_that_splits_a_character);
    tcase_add_loop_test(tests, pypy_logs_are_read_whole, 0, G_N_ELEMENTS(pypy_logs));
}
