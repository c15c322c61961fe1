#include "views/html/heat_curves.h"

#include "model/profile/heat.h"

#include <math.h>

/* The first samples of a run each have a great share, which says nothing and fires nothing. */
enum { LEAST_SAMPLES = 16, MOST_CURVES = 40 };

/* A lesser share would be drawn as none. */
static const double LEAST_SHARE = 0.005;

struct curve {
    guint function;
    double peak;
    float shares[]; /* by slice */
};

struct replay {
    const struct hc_profile *profile;
    const struct hc_axis *axis;
    const struct hc_function_list *functions;
    struct hc_heat heat;
    guint changes_made;
    guint64 samples;    /* of the run so far */
    GHashTable *curves; /* by function */
};

static void set(struct replay *replay, enum hc_setting_id id, double value)
{
    if (id != HC_TOTAL && hc_setting_accepts(id, value))
        hc_ledger_set(&replay->heat.ledger, id, value);
}

static const struct hc_setting_change *change_at(const struct replay *replay, guint index)
{
    return &g_array_index(replay->profile->sum.setting_changes, struct hc_setting_change, index);
}

static void take_first_settings(struct replay *replay)
{
    const struct hc_window *sum = &replay->profile->sum;

    for (int id = 0; id < HC_NUMERIC_SETTINGS; id++)
        set(replay, id, sum->settings[id]);
    for (guint i = sum->setting_changes->len; i-- > 0;)
        set(replay, change_at(replay, i)->id, change_at(replay, i)->previous);
}

static void change_settings(struct replay *replay, guint64 until_ns)
{
    for (; replay->changes_made < replay->profile->sum.setting_changes->len;
         replay->changes_made++) {
        const struct hc_setting_change *change = change_at(replay, replay->changes_made);

        if (change->time_ns > until_ns)
            break;
        set(replay, change->id, change->value);
    }
}

static void note_shares(struct replay *replay, guint slice)
{
    g_autoptr(GArray) charges = hc_heat_charges(&replay->heat, replay->profile->catalog);

    for (guint i = 0; i < charges->len; i++) {
        const struct hc_charge *charge = &g_array_index(charges, struct hc_charge, i);
        guint function = hc_function_list_find(replay->functions, charge->object);

        if (!function || !(charge->share >= LEAST_SHARE))
            continue;

        struct curve *curve = g_hash_table_lookup(replay->curves, GUINT_TO_POINTER(function));
        if (!curve) {
            curve = g_malloc0(sizeof *curve + hc_axis_slices(replay->axis) * sizeof(float));
            curve->function = function;
            g_hash_table_insert(replay->curves, GUINT_TO_POINTER(function), curve);
        }
        curve->shares[slice] += (float)charge->share;
        curve->peak = fmax(curve->peak, curve->shares[slice]);
    }
}

static GArray *samples_in_order(const struct hc_window *sum, const struct hc_axis *axis)
{
    GArray *samples = g_array_copy(sum->samples);

    for (guint i = 0; i < samples->len; i++) {
        struct hc_sample *sample = &g_array_index(samples, struct hc_sample, i);

        sample->time_ns = hc_axis_sample_time(axis, sample);
    }
    hc_sort_by_time(samples);
    return samples;
}

/* Samples that have one time are those of a flush, whose order is not known. */
static guint charge_moment(struct replay *replay, const GArray *samples, guint first)
{
    const struct hc_sample *sample = &g_array_index(samples, struct hc_sample, first);
    guint count = 1;

    while (first + count < samples->len && sample[count].time_ns == sample->time_ns)
        count++;
    for (guint i = 0; i < count; i++)
        replay->samples += sample[i].weight.count;
    change_settings(replay, sample->time_ns);
    if (count == 1 && sample->weight.count == 1) {
        hc_heat_charge(&replay->heat, replay->profile->catalog, sample);
    } else {
        g_autoptr(GArray) together = g_array_new(FALSE, FALSE, sizeof *sample);

        g_array_append_vals(together, sample, count);
        hc_heat_charge_together(&replay->heat, replay->profile->catalog, together);
    }
    return count;
}

static void play(struct replay *replay, json_t *watermarks)
{
    const struct hc_axis *axis = replay->axis;
    g_autoptr(GArray) samples = samples_in_order(&replay->profile->sum, axis);
    guint next = 0, next_run = 1;

    take_first_settings(replay);
    for (guint slice = 0; slice < hc_axis_slices(axis); slice++) {
        guint64 end_ns = hc_axis_edge(axis, slice + 1);

        for (; next_run < axis->run_starts->len && hc_axis_time(axis, next_run, 0) < end_ns;
             next_run++) {
            hc_ledger_reset(&replay->heat.ledger);
            replay->samples = 0;
        }
        while (next < samples->len &&
               g_array_index(samples, struct hc_sample, next).time_ns <= end_ns)
            next += charge_moment(replay, samples, next);
        change_settings(replay, end_ns);
        if (replay->samples >= LEAST_SAMPLES)
            note_shares(replay, slice);
        json_array_append_new(watermarks, json_real(replay->heat.ledger.settings[HC_WATERMARK]));
    }
}

static int by_falling_peak(const void *left, const void *right)
{
    const struct curve *a = left;
    const struct curve *b = right;

    return (a->peak < b->peak) - (a->peak > b->peak)
               ?: (a->function > b->function) - (a->function < b->function);
}

static json_t *describe(const struct curve *curve, guint slices)
{
    json_t *shares = json_array();

    for (guint i = 0; i < slices; i++)
        json_array_append_new(shares, json_real(round(1000.0 * curve->shares[i]) / 1000));
    return json_pack("{sI so}", "function", (json_int_t)curve->function, "shares", shares);
}

json_t *hc_heat_curves_of(const struct hc_profile *profile, const struct hc_axis *axis,
                          const struct hc_function_list *functions)
{
    g_autoptr(GHashTable) curves = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct replay replay = {profile, axis, functions, .curves = curves};
    json_t *heat = json_pack("{s[] s[]}", "watermark", "curves");

    hc_heat_init(&replay.heat);
    play(&replay, json_object_get(heat, "watermark"));
    hc_heat_clear(&replay.heat);

    g_autoptr(GList) ranking = g_list_sort(g_hash_table_get_values(curves), by_falling_peak);
    json_t *list = json_object_get(heat, "curves");
    for (const GList *at = ranking; at && json_array_size(list) < MOST_CURVES; at = at->next)
        json_array_append_new(list, describe(at->data, hc_axis_slices(axis)));
    return heat;
}
