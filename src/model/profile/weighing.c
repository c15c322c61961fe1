#include "model/profile/weighing.h"

const char *const hc_time_names[HC_TIMES] = {"cpu", "wait", "wall"};
const char *const hc_time_words[HC_TIMES] = {"CPU time", "wait time", "wall time"};

static void keep_first_samples(struct hc_window *sum, guint count)
{
    g_array_set_size(sum->samples, count);
    sum->sampled = (struct hc_weight){0};
    for (guint i = 0; i < count; i++)
        hc_weight_add(&sum->sampled, hc_window_sample(sum, i)->weight);
}

/* Rounding the running sum, and not each wait, keeps the total right however short they are. */
static void add_waits_as_samples(struct hc_window *sum)
{
    guint64 period_ns = sum->period_ns ?: (guint64)(1e9 / sum->settings[HC_HZ]);
    guint64 so_far_ns = period_ns / 2;

    for (guint i = 0; i < sum->waits->len; i++) {
        const struct hc_wait *wait = hc_wait_at(sum->waits, i);
        guint64 count = (so_far_ns + wait->ns) / period_ns - so_far_ns / period_ns;

        so_far_ns += wait->ns;
        hc_window_add_sample(
            sum,
            &(struct hc_sample){wait->time_ns, wait->node, wait->thread, {count, wait->ns}, 0});
    }
}

void hc_weigh(struct hc_window *sum, enum hc_time time)
{
    if (sum->time != HC_TIME_CPU)
        keep_first_samples(sum, hc_first_wait_sample(sum));
    if (sum->time != HC_TIME_WAIT)
        sum->on_cpu_ns = sum->sampled.cpu_ns;
    sum->time = time;
    if (time == HC_TIME_CPU)
        return;
    if (time == HC_TIME_WAIT) {
        keep_first_samples(sum, 0);
        g_array_set_size(sum->triggers, 0);
        g_ptr_array_set_size(sum->compiles, 0);
    }
    g_clear_pointer(&sum->charges, g_array_unref);
    add_waits_as_samples(sum);
}

void hc_clip_waits(struct hc_window *sum, guint64 from_ns, guint64 to_ns)
{
    g_autoptr(GArray) whole = sum->waits;

    sum->waits = g_array_new(FALSE, FALSE, sizeof(struct hc_wait));
    sum->waited_ns = sum->looks = 0;
    for (guint i = 0; i < whole->len; i++)
        if (hc_wait_clip(hc_wait_at(whole, i), from_ns, to_ns))
            hc_window_add_wait(sum, hc_wait_at(whole, i));
}

void hc_add_wait_frames(struct hc_profile *profile)
{
    struct hc_window *sum = &profile->sum;
    const struct hc_object *objects[HC_WAIT_KINDS] = {0};

    for (guint i = hc_first_wait_sample(sum); i < sum->samples->len; i++) {
        struct hc_sample *sample = &g_array_index(sum->samples, struct hc_sample, i);
        enum hc_wait_kind kind = hc_wait_of_sample(sum, i)->kind;

        if (!objects[kind]) {
            g_autofree char *name = g_strdup_printf("[%s]", hc_wait_kind_words[kind]);

            objects[kind] = hc_catalog_object(profile->catalog, &(struct hc_object){.name = name});
        }
        sample->node =
            hc_catalog_node(profile->catalog, sample->node, objects[kind], 0, NULL, HC_STACK_WHOLE);
    }
}
