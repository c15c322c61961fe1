#include "export/logs.h"

#include <stdio.h>

void append_to_log(struct hc_log_writer *writer, enum hc_flush what)
{
    g_autoptr(GByteArray) records = g_byte_array_new();
    FILE *log = fopen("log", "a");

    hc_log_writer_flush(writer, what, records);
    ck_assert_uint_eq(fwrite(records->data, 1, records->len, log), records->len);
    ck_assert_int_eq(fclose(log), 0);
}

void add_callee_of_main(struct hc_profile *profile, const char *name, struct hc_weight weight)
{
    const char *const stack[] = {"main", name};
    struct hc_row row = {.thread = profile->threads->pdata[0], .weight = weight};

    for (size_t i = 0; i < G_N_ELEMENTS(stack); i++)
        row.node = hc_profile_node(profile, row.node, known_object(profile, stack[i]), 0, NULL,
                                   HC_STACK_WHOLE);
    hc_profile_add_row(profile, &row);
    profile->run.user_ns += weight.cpu_ns;
    profile->run.wall_ns += weight.cpu_ns;
}
