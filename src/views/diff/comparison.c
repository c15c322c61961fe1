#include "views/diff/comparison.h"

#include "views/diff/noise.h"
#include "views/shared/warnings.h"

#include <math.h>
#include <string.h>

const char *const hc_side_names[HC_SIDES] = {"old", "new"};

/* The chances of any false alarm in one comparison. */
static const double RISK_FOR_THE_WHOLE = 0.015;
static const double RISK_FOR_ALL_FUNCTIONS = 0.025;

static const char POOL_NAME[] = "[unnamed code]";

const char *hc_difference_direction(const struct hc_difference *difference)
{
    const struct hc_object *const *objects = difference->pair.objects;
    double seconds = hc_difference_seconds(difference);

    if (!objects[HC_OLD] != !objects[HC_NEW])
        return objects[HC_NEW] ? "new" : "gone";
    if (seconds == 0)
        return "same";
    return seconds > 0 ? "slower" : "faster";
}

const struct hc_object *hc_difference_object(const struct hc_difference *function)
{
    return function->pair.objects[function->pair.objects[HC_NEW] ? HC_NEW : HC_OLD];
}

const struct hc_tally *hc_difference_tally(const struct hc_difference *function)
{
    return &function->pair.tallies[function->pair.objects[HC_NEW] ? HC_NEW : HC_OLD];
}

const char *hc_difference_name(const struct hc_difference *function)
{
    return function->pair.pooled ? POOL_NAME : hc_difference_object(function)->name;
}

/* Also passes on those of the run's own warnings that bear on self times. */
static struct hc_compared_run read_run(struct hc_comparison *comparison, enum hc_side side)
{
    static const char *const beside_the_point[] = {"too_deep_stacks", "broken_stacks",
                                                   "mostly_idle", "mostly_kernel", NULL};
    struct hc_summary summary = hc_summary_of(comparison->profiles[side]);
    g_autoptr(GArray) warnings = hc_warnings_of(comparison->profiles[side], &summary);
    struct hc_compared_run run = {
        .summary = summary,
        .sampled_seconds = summary.sampled_seconds,
        .hz = summary.hz_reached > 0 ? summary.hz_reached : summary.hz_asked,
        .samples_system_time = true,
    };

    for (guint i = 0; i < warnings->len; i++) {
        const struct hc_warning *warning = &g_array_index(warnings, struct hc_warning, i);

        if (g_str_equal(warning->kind, HC_KEY_PERF_CLOCK) ||
            g_str_equal(warning->kind, HC_KEY_USER_TIME_ONLY))
            run.samples_system_time = false;
        else if (!g_strv_contains(beside_the_point, warning->kind))
            hc_warn(comparison->warnings, warning->kind, "%s run: %s", hc_side_names[side],
                    warning->message);
    }
    return run;
}

static void allow_for_clocks(struct hc_comparison *comparison,
                             struct hc_compared_run runs[HC_SIDES], const GArray *pairs)
{
    if (runs[HC_OLD].samples_system_time == runs[HC_NEW].samples_system_time ||
        comparison->profiles[HC_NEW]->sum.time == HC_TIME_WAIT)
        return;

    enum hc_side side = runs[HC_OLD].samples_system_time ? HC_OLD : HC_NEW;
    double seconds = hc_seconds(comparison->profiles[side]->sum.system_ns);
    runs[side].incomparable =
        hc_system_time_locate(pairs, side, (struct hc_measure){seconds, runs[side].hz});
    hc_warn(comparison->warnings, "different_clocks",
            "only the %s run's clock samples system time (%.2f s), so a change that this could "
            "account for is unclear; record both at one rate",
            hc_side_names[side], seconds);
}

static enum hc_side longer_side(const struct hc_difference *difference)
{
    return hc_difference_seconds(difference) > 0 ? HC_NEW : HC_OLD;
}

/* Takes up to `seconds` from the longer time, but leaves it no shorter than the other. */
static struct hc_change narrowed(struct hc_change change, double seconds)
{
    struct hc_measure *longer = change.new.seconds > change.old.seconds ? &change.new : &change.old;

    longer->seconds = fmax(longer->seconds - seconds, fmin(change.old.seconds, change.new.seconds));
    return change;
}

/* `system_seconds` of the longer time may be system time that the other run's clock would miss. */
static void judge(struct hc_difference *difference, struct hc_change change,
                  const struct hc_change *rest, double system_seconds, double noise, double risk)
{
    bool exceeds_noise = hc_change_exceeds_noise(change, rest, noise, risk);

    difference->significant =
        exceeds_noise &&
        hc_change_exceeds_noise(narrowed(change, system_seconds), rest, noise, risk);
    difference->unclear = exceeds_noise && !difference->significant;
}

static void judge_whole(struct hc_comparison *comparison,
                        const struct hc_compared_run runs[HC_SIDES])
{
    const struct hc_profile *const *profiles = comparison->profiles;
    struct hc_difference *whole = &comparison->whole;
    bool counted = profiles[HC_OLD]->sum.has_kernel_times &&
                   profiles[HC_NEW]->sum.has_kernel_times &&
                   profiles[HC_NEW]->sum.time == HC_TIME_CPU;

    /* The kernel's count misses processes that nobody waited for, and samples miss unseen time. */
    for (enum hc_side side = HC_OLD; side < HC_SIDES; side++) {
        struct hc_summary summary = runs[side].summary;
        bool has_all = summary.sampled_seconds - summary.cpu_seconds <= summary.noise_seconds;

        whole->seconds[side] = counted && has_all ? summary.cpu_seconds - summary.paused_seconds
                                                  : summary.sampled_seconds;
    }

    struct hc_change change = {{whole->seconds[HC_OLD], runs[HC_OLD].hz},
                               {whole->seconds[HC_NEW], runs[HC_NEW].hz}};
    judge(whole, change, NULL, counted ? 0 : runs[longer_side(whole)].incomparable.seconds,
          comparison->rules.noise, RISK_FOR_THE_WHOLE);
    whole->regression =
        whole->significant && hc_difference_fraction(whole) > comparison->rules.threshold;
}

/* The rate may have been changed during the run, so a function's own is the better guide. */
static struct hc_measure measure_of(struct hc_weight self, const struct hc_compared_run *run)
{
    double seconds = hc_seconds(self.cpu_ns);

    return (struct hc_measure){seconds,
                               self.count && self.cpu_ns ? (double)self.count / seconds : run->hz};
}

static struct hc_measure rest_of(struct hc_measure function, const struct hc_compared_run *run)
{
    return (struct hc_measure){run->sampled_seconds - function.seconds, run->hz};
}

static void judge_function(struct hc_difference *function,
                           const struct hc_compared_run runs[HC_SIDES], double noise,
                           guint functions)
{
    struct hc_change change = {measure_of(function->pair.self[HC_OLD], &runs[HC_OLD]),
                               measure_of(function->pair.self[HC_NEW], &runs[HC_NEW])};
    struct hc_change rest = {rest_of(change.old, &runs[HC_OLD]),
                             rest_of(change.new, &runs[HC_NEW])};
    enum hc_side longer = longer_side(function);
    double system_seconds =
        hc_system_time_most_in(runs[longer].incomparable, function->pair.objects[longer]);
    double share = (change.old.seconds + change.new.seconds) /
                   (runs[HC_OLD].sampled_seconds + runs[HC_NEW].sampled_seconds);

    judge(function, change, &rest, system_seconds, noise,
          hc_risk_of_one(RISK_FOR_ALL_FUNCTIONS, share, functions));
}

static bool is_regression(const struct hc_comparison *comparison,
                          const struct hc_difference *function)
{
    const struct hc_difference *whole = &comparison->whole;

    if (!function->significant)
        return false;
    if (function->seconds[HC_OLD] > 0)
        return hc_difference_fraction(function) > comparison->rules.threshold;

    /* It may only have been renamed, or moved out of its caller: count what the program gained. */
    double gained = fmin(function->seconds[HC_NEW], hc_difference_seconds(whole));
    return gained / whole->seconds[HC_OLD] > comparison->rules.threshold &&
           (whole->significant || gained > function->seconds[HC_NEW] / 2);
}

static int by_importance(const void *left, const void *right)
{
    const struct hc_difference *a = left;
    const struct hc_difference *b = right;
    double larger_by = fabs(hc_difference_seconds(a)) - fabs(hc_difference_seconds(b));

    if (a->significant != b->significant)
        return a->significant ? -1 : 1;
    if (a->unclear != b->unclear)
        return a->unclear ? -1 : 1;
    if (larger_by != 0)
        return larger_by > 0 ? -1 : 1;
    return strcmp(hc_difference_name(a), hc_difference_name(b));
}

static void judge_functions(struct hc_comparison *comparison,
                            const struct hc_compared_run runs[HC_SIDES], const GArray *pairs)
{
    bool any_pooled = false;

    for (guint i = 0; i < pairs->len; i++) {
        struct hc_difference function = {.pair = g_array_index(pairs, struct hc_pair, i)};

        for (enum hc_side side = HC_OLD; side < HC_SIDES; side++)
            function.seconds[side] = hc_seconds(function.pair.self[side].cpu_ns);
        judge_function(&function, runs, comparison->rules.noise, pairs->len);
        function.regression = is_regression(comparison, &function);
        comparison->significant += function.significant;
        comparison->unclear += function.unclear;
        comparison->regressions += function.regression;
        any_pooled |= function.pair.pooled;
        g_array_append_val(comparison->functions, function);
    }
    g_array_sort(comparison->functions, by_importance);
    if (any_pooled)
        hc_warn(comparison->warnings, "different_builds",
                "%s is all the stripped code of a module, since its addresses cannot "
                "be matched between builds; keep the symbols to see its functions",
                POOL_NAME);
}

static void warn_of_machine_speed(struct hc_comparison *comparison,
                                  const struct hc_compared_run runs[HC_SIDES])
{
    double scale = runs[HC_NEW].sampled_seconds / runs[HC_OLD].sampled_seconds;
    struct hc_compared_run scaled[HC_SIDES] = {runs[HC_OLD], runs[HC_NEW]};

    if (!comparison->whole.significant || !isnormal(scale) ||
        fabs(log(scale)) <= log1p(comparison->rules.noise))
        return;

    /* Would anything stand out, had the old run been as slow as the new one? */
    scaled[HC_OLD].sampled_seconds *= scale;
    scaled[HC_OLD].hz /= scale;
    for (guint i = 0; i < comparison->functions->len; i++) {
        struct hc_difference function =
            g_array_index(comparison->functions, struct hc_difference, i);

        function.seconds[HC_OLD] *= scale;
        function.pair.self[HC_OLD].cpu_ns = (guint64)(function.seconds[HC_OLD] * 1e9);
        judge_function(&function, scaled, comparison->rules.noise, comparison->functions->len);
        if (function.significant || function.unclear)
            return;
    }
    comparison->uniform = true;
    hc_warn(comparison->warnings, "uniform_change",
            "no function's share of the time changed beyond the noise, which is also how a "
            "change in the machine's speed looks; if two runs of one build differ as much, "
            "raise --noise");
}

/* A new array of the pairs that have time of their own in either run. */
static GArray *pairs_with_time(const GArray *all)
{
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(struct hc_pair));

    for (guint i = 0; i < all->len; i++) {
        const struct hc_pair *pair = &g_array_index(all, struct hc_pair, i);

        if (pair->self[HC_OLD].cpu_ns > 0 || pair->self[HC_NEW].cpu_ns > 0)
            g_array_append_vals(pairs, pair, 1);
    }
    return pairs;
}

struct hc_comparison *hc_comparison_new(const struct hc_profile *old, const struct hc_profile *new,
                                        struct hc_comparison_rules rules)
{
    struct hc_comparison comparison = {
        .profiles = {old, new},
        .rules = rules,
        .functions = g_array_new(FALSE, FALSE, sizeof(struct hc_difference)),
        .complete = old->sum.ended && new->sum.ended,
        .warnings = hc_warning_list_new(),
    };
    struct hc_compared_run *runs = comparison.runs;

    comparison.pairing = hc_pairing_of(comparison.profiles);

    g_autoptr(GArray) pairs = pairs_with_time(comparison.pairing.pairs);
    for (enum hc_side side = HC_OLD; side < HC_SIDES; side++)
        runs[side] = read_run(&comparison, side);
    allow_for_clocks(&comparison, runs, pairs);
    judge_whole(&comparison, runs);
    comparison.regressions = comparison.whole.regression;
    judge_functions(&comparison, runs, pairs);
    if (comparison.complete && new->sum.time == HC_TIME_CPU)
        warn_of_machine_speed(&comparison, runs);
    return g_memdup2(&comparison, sizeof comparison);
}

void hc_comparison_free(struct hc_comparison *comparison)
{
    hc_pairing_clear(&comparison->pairing);
    g_array_unref(comparison->functions);
    g_array_unref(comparison->warnings);
    g_free(comparison);
}

/* The same time and samples, as a machine that is `scale` times as slow would have given. */
static struct hc_measure slowed(struct hc_measure measure, double scale)
{
    return (struct hc_measure){measure.seconds * scale, measure.hz / scale};
}

bool hc_comparison_part_changed(const struct hc_comparison *comparison,
                                const struct hc_weight part[HC_SIDES], double risk)
{
    const struct hc_compared_run *runs = comparison->runs;
    struct hc_change change = {measure_of(part[HC_OLD], &runs[HC_OLD]),
                               measure_of(part[HC_NEW], &runs[HC_NEW])};
    struct hc_change rest = {rest_of(change.old, &runs[HC_OLD]),
                             rest_of(change.new, &runs[HC_NEW])};
    enum hc_side longer = change.new.seconds > change.old.seconds ? HC_NEW : HC_OLD;
    double system_seconds = runs[longer].incomparable.seconds;
    double noise = comparison->rules.noise;
    struct hc_difference difference = {0};

    judge(&difference, change, &rest, system_seconds, noise, risk);
    if (!difference.significant || !comparison->uniform)
        return difference.significant;

    /* The machine's speed may be all that changed, so the part must have outrun the whole. */
    double scale = runs[HC_NEW].sampled_seconds / runs[HC_OLD].sampled_seconds;
    change.old = slowed(change.old, scale);
    rest.old = slowed(rest.old, scale);
    judge(&difference, change, &rest, system_seconds, noise, risk);
    return difference.significant &&
           (change.new.seconds > change.old.seconds) == (longer == HC_NEW);
}
