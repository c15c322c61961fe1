/*
 * long_log.c - writes a long, seeded log to stdout, for measuring how fast logs are read.
 *
 * Usage: long_log SAMPLES STACKS
 *
 * It is a hard case: the stacks are equally likely and are flushed every 1,000 samples, so nearly
 * every sample is a record of its own, and names a node that is not in the processor's cache.
 */
#include "model/profile/log_writer.h"
#include "model/profile/profile.h"

#include <stdio.h>

enum { FUNCTIONS = 2000, THREADS = 4, SAMPLES_A_FLUSH = 1000, PERIOD_NS = 1000000 };
enum { MOST_NEW_FRAMES = 8, MOST_SHARED_FRAMES = 40 };

static void *any_of(const GPtrArray *items, GRand *random)
{
    return items->pdata[g_rand_int_range(random, 0, items->len)];
}

static void add_functions(struct hc_profile *profile)
{
    const struct hc_module *module =
        hc_catalog_module(profile->catalog, "long", "/usr/bin/long", "");

    for (int i = 0; i < FUNCTIONS; i++) {
        g_autofree char *name = g_strdup_printf("function_%d", i);

        hc_catalog_object(profile->catalog, &(struct hc_object){.name = name, .module = module});
    }
}

/* Each stack branches off an earlier one. Returns their innermost frames. */
static GPtrArray *add_stacks(struct hc_profile *profile, guint count, GRand *random)
{
    GPtrArray *stacks = g_ptr_array_new();

    while (stacks->len < count) {
        const struct hc_node *node = stacks->len ? any_of(profile->catalog->nodes, random) : NULL;

        while (node && node->depth > MOST_SHARED_FRAMES)
            node = node->parent;
        for (int frames = g_rand_int_range(random, 0, MOST_NEW_FRAMES); frames >= 0; frames--)
            node =
                hc_catalog_node(profile->catalog, node, any_of(profile->catalog->objects, random),
                                stacks->len + 1, NULL, HC_STACK_WHOLE);
        g_ptr_array_add(stacks, (void *)node);
    }
    return stacks;
}

static void write_samples(struct hc_profile *profile, const GPtrArray *stacks, guint64 samples,
                          GRand *random)
{
    struct hc_log_writer *writer = hc_log_writer_new(profile->catalog, 0);
    g_autoptr(GByteArray) out = g_byte_array_new();

    for (guint64 done = 1; done <= samples; done++) {
        struct hc_sample row = {.time_ns = done * PERIOD_NS, .weight = {1, PERIOD_NS}};

        row.node = any_of(stacks, random);
        row.thread = any_of(profile->catalog->threads, random);
        hc_window_add_sample(&profile->sum, &row);
        profile->sum.wall_ns += PERIOD_NS;
        profile->sum.ended = done == samples;
        if (done % SAMPLES_A_FLUSH == 0 || profile->sum.ended) {
            hc_log_writer_flush(writer, &profile->sum,
                                profile->sum.ended ? HC_FLUSH_LAST : HC_FLUSH_NEWS, out);
            fwrite(out->data, 1, out->len, stdout);
            g_byte_array_set_size(out, 0);
            hc_window_advance(&profile->sum);
        }
    }
    hc_log_writer_free(writer);
}

int main(int argc, char **argv)
{
    guint64 samples = 0;
    guint64 stack_count = 0;

    if (argc != 3 || !g_ascii_string_to_unsigned(argv[1], 10, 1, G_MAXUINT32, &samples, NULL) ||
        !g_ascii_string_to_unsigned(argv[2], 10, 1, G_MAXINT32, &stack_count, NULL)) {
        fputs("usage: long_log SAMPLES STACKS >LOG\n", stderr);
        return 2;
    }

    struct hc_profile *profile = hc_profile_new();
    const struct hc_process *process = hc_catalog_add_process(profile->catalog, NULL, 1, "long");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    profile->sum.command = process->command;
    profile->sum.period_ns = PERIOD_NS;
    for (int tid = 1; tid <= THREADS; tid++)
        hc_catalog_add_thread(profile->catalog, process, tid, "worker");
    add_functions(profile);

    g_autoptr(GPtrArray) stacks = add_stacks(profile, stack_count, random);
    write_samples(profile, stacks, samples, random);
    hc_profile_free(profile);
    return fflush(stdout) != 0 || ferror(stdout);
}
