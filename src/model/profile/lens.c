#include "model/profile/lens.h"

#include "model/profile/heat.h"
#include "model/profile/tally.h"

struct hc_lens hc_lens_for_tools(struct hc_lens lens)
{
    if (!lens.is_chosen)
        lens.stacks = HC_STACKS_MIXED;
    return lens;
}

static bool changes_stacks(struct hc_lens lens, const struct hc_catalog *catalog)
{
    return catalog->has_scripts && lens.stacks != HC_STACKS_MIXED;
}

bool hc_lens_keeps_charges(struct hc_lens lens, const struct hc_catalog *catalog,
                           const struct hc_window *window)
{
    return !changes_stacks(lens, catalog) ||
           (lens.stacks == HC_STACKS_SCRIPT) == hc_charges_scripts(window->settings);
}

static void drop_hidden_triggers(enum hc_stack_style style, struct hc_profile *profile)
{
    g_autofree struct hc_tally *tallies = hc_tally_objects(profile);
    GArray *triggers = profile->sum.triggers;
    guint kept = 0;

    for (guint i = 0; i < triggers->len; i++) {
        struct hc_trigger trigger = g_array_index(triggers, struct hc_trigger, i);
        const struct hc_object *object = trigger.object;
        bool is_hidden = style == HC_STACKS_NATIVE
                             ? object->is_script
                             : object->module && hc_weight_is_zero(tallies[object->index].total);

        if (!is_hidden)
            g_array_index(triggers, struct hc_trigger, kept++) = trigger;
    }
    g_array_set_size(triggers, kept);
}

static void change_stacks(struct hc_lens lens, struct hc_profile *profile)
{
    struct hc_restacker *restacker = hc_restacker_new(profile->catalog, lens.stacks);
    hc_restack(restacker, profile->sum.samples);
    hc_restack_waits(restacker, profile->sum.waits);
    hc_restacker_free(restacker);
    drop_hidden_triggers(lens.stacks, profile);
    if (!hc_lens_keeps_charges(lens, profile->catalog, &profile->sum))
        g_clear_pointer(&profile->sum.charges, g_array_unref);
}

void hc_lens_apply(struct hc_lens lens, struct hc_profile *profile)
{
    if (changes_stacks(lens, profile->catalog))
        change_stacks(lens, profile);
    hc_weigh(&profile->sum, lens.time);
}

struct hc_profile hc_lens_copy(struct hc_lens lens, const struct hc_profile *profile)
{
    struct hc_profile copy = hc_profile_copy(profile);

    hc_lens_apply(lens, &copy);
    return copy;
}
