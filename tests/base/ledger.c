/* ledger.c - the ledger against a plain model of its rules, and at the edges of its range. */
#include "base/ledger.h"
#include "support/support.h"

#include <float.h>
#include <math.h>

enum { OBJECTS = 12, DEEPEST = 30, SEEDS = 60, STEPS = 3000 };

/* The rules as they are written: every value is decayed at every sample. */
struct model {
    double settings[HC_NUMERIC_SETTINGS];
    long double charge[OBJECTS];
    long double credit[OBJECTS];
    long double total;
    long double weights;
    long double squared_weights;
    uint64_t firing[OBJECTS]; /* that awaits an answer, or 0 */
};

static struct hc_ledger ledger;
static struct hc_account accounts[OBJECTS];
static struct model model;

static void start(void)
{
    hc_ledger_init(&ledger);
    memset(accounts, 0, sizeof accounts);
    model = (struct model){0};
    for (int id = 0; id < HC_NUMERIC_SETTINGS; id++)
        model.settings[id] = hc_settings[id].initial;
}

static void scale_model(long double factor)
{
    for (int i = 0; i < OBJECTS; i++) {
        model.charge[i] *= factor;
        model.credit[i] *= factor;
    }
    model.total *= factor;
    model.weights *= factor;
    model.squared_weights *= factor * factor;
}

static void charge_model(const int *stack, int depth, double ms)
{
    long double weight = model.settings[HC_UNIT] * ms;

    if (model.settings[HC_HALFLIFE] > 0)
        scale_model(exp2l(-ms / (1000 * model.settings[HC_HALFLIFE])));
    model.weights += weight;
    model.squared_weights += weight * weight;
    for (int k = 0; k < depth; k++) {
        long double part = pow(model.settings[HC_PARENT2] / 2, k);

        if (part < 1e-6)
            break;
        model.charge[stack[k]] += weight * part;
        model.credit[stack[k]] += weight * part;
        model.total += weight * part;
    }
}

static bool model_is_due(int object)
{
    double watermark = model.settings[HC_WATERMARK];
    double confidence = model.settings[HC_CONFIDENCE];
    long double n = model.weights * model.weights / model.squared_weights;

    return !model.firing[object] && (confidence == 0 || n >= 16) &&
           model.credit[object] / model.total >
               watermark + confidence * sqrtl(watermark * (1 - watermark) / n);
}

static void set_both(enum hc_setting_id id, double value)
{
    hc_ledger_set(&ledger, id, value);
    model.settings[id] = value;
    if (id == HC_TOTAL)
        scale_model(value / model.total);
}

static void change_a_setting(GRand *random)
{
    bool zero = g_rand_int_range(random, 0, 4) == 0;

    switch (g_rand_int_range(random, 0, 6)) {
    case 0:
        set_both(HC_WATERMARK, g_rand_double_range(random, 0.01, 0.5));
        break;
    case 1:
        set_both(HC_HALFLIFE, zero ? 0 : pow(10, g_rand_double_range(random, -3, 1)));
        break;
    case 2:
        set_both(HC_PARENT2, zero ? 0 : g_rand_double_range(random, 0, 2));
        break;
    case 3:
        set_both(HC_CONFIDENCE, zero ? 0 : g_rand_double_range(random, 0, 4));
        break;
    case 4:
        set_both(HC_UNIT, pow(10, g_rand_double_range(random, -2, 2)));
        break;
    default:
        if (model.total > 0)
            set_both(HC_TOTAL, pow(10, g_rand_double_range(random, -3, 6)));
    }
}

/* Returns how many objects fired. */
static int charge_both(GRand *random)
{
    struct hc_account *frames[DEEPEST];
    int stack[DEEPEST];
    int depth = g_rand_int_range(random, 1, DEEPEST + 1);
    double ms = g_rand_double_range(random, 0.1, 8);
    int fired = 0;

    for (int k = 0; k < depth; k++) {
        stack[k] = (int)(OBJECTS * pow(g_rand_double(random), 3)); /* a few are hot */
        frames[k] = &accounts[stack[k]];
    }
    ck_assert(hc_ledger_charge(&ledger, frames, depth, ms));
    charge_model(stack, depth, ms);
    for (int k = 0; k < depth; k++) {
        bool due = hc_ledger_is_due(&ledger, frames[k], model.settings[HC_WATERMARK]);

        if (due != model_is_due(stack[k]))
            ck_abort_msg("object %d is %s", stack[k], due ? "wrongly due" : "not due");
        if (due) {
            model.firing[stack[k]] = hc_ledger_fire(&ledger, frames[k]);
            model.credit[stack[k]] = 0;
            fired++;
        }
    }
    return fired;
}

static void assert_agreement(void)
{
    long double error = fabsl(ledger.settings[HC_TOTAL] - model.total);

    for (int i = 0; i < OBJECTS; i++) {
        error += fabsl(hc_ledger_charge_of(&ledger, &accounts[i]) - model.charge[i]);
        error += fabsl(hc_ledger_share_of(&ledger, &accounts[i]) * model.total - model.charge[i]);
    }
    if (!(error <= 1e-9 * model.total))
        ck_abort_msg("off by %Lg of %Lg", error, model.total);
}

START_TEST(agrees_with_the_model)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    int fired = 0;

    for (int step = 0; step < STEPS; step++) {
        int choice = g_rand_int_range(random, 0, 1000);
        int object = g_rand_int_range(random, 0, OBJECTS);

        if (choice == 0) {
            hc_ledger_reset(&ledger);
            scale_model(0);
            memset(model.firing, 0, sizeof model.firing);
        } else if (choice < 15) {
            change_a_setting(random);
        } else if (choice < 150) {
            hc_ledger_rearm(&accounts[object], model.firing[object]);
            model.firing[object] = 0;
        } else {
            fired += charge_both(random);
        }
        assert_agreement();
    }
    ck_assert_int_gt(fired, 0);
}

static bool charge(int object, double ms)
{
    return hc_ledger_charge(&ledger, (struct hc_account *[]){&accounts[object]}, 1, ms);
}

static double charge_of(int object)
{
    return hc_ledger_charge_of(&ledger, &accounts[object]);
}

static bool is_due(int object)
{
    return hc_ledger_is_due(&ledger, &accounts[object], ledger.settings[HC_WATERMARK]);
}

START_TEST(a_year_of_samples_keeps_its_precision)
{
    const int ms = 10000;
    const double decay = exp2(-ms / 7000.0);

    hc_ledger_set(&ledger, HC_HALFLIFE, 7);
    charge(2, ms);
    for (int i = 0; i < 365 * 24 * 360; i++)
        charge(i % 2, ms);
    ck_assert_double_eq_tol(charge_of(1), ms / (1 - decay * decay), 1e-6);
    ck_assert_double_eq_tol(charge_of(0), charge_of(1) * decay, 1e-6);
    ck_assert_double_eq_tol(ledger.settings[HC_TOTAL], charge_of(0) + charge_of(1), 1e-6);
    ck_assert_double_eq(charge_of(2), 0);
}

START_TEST(an_old_charge_is_rescaled_and_not_wiped)
{
    charge(0, 1);
    for (int halflife = 0; halflife < 500; halflife++)
        charge(1, 500);
    ck_assert_double_eq_tol(ldexp(charge_of(0), 500), 1, 1e-9);
}

START_TEST(one_huge_sample_overflows_nothing)
{
    charge(0, 4);
    ck_assert(charge(1, 1e300));
    ck_assert_double_eq(charge_of(0), 0);
    ck_assert_double_eq_tol(charge_of(1) / 1e300, 1, 1e-12);
    ck_assert(!charge(0, DBL_MAX));
    ck_assert_double_eq_tol(hc_ledger_share_of(&ledger, &accounts[1]), 1, 1e-12);

    for (int i = 0; i < 200000; i++)
        charge(0, 4);
    ck_assert_double_eq_tol(hc_ledger_share_of(&ledger, &accounts[0]), 1, 1e-9);
    ck_assert(is_due(0));
}

START_TEST(a_trigger_needs_sixteen_samples_unless_confidence_is_zero)
{
    hc_ledger_set(&ledger, HC_HALFLIFE, 0);
    for (int i = 0; i < 15; i++)
        charge(0, 4);
    ck_assert(!is_due(0));
    charge(0, 4);
    ck_assert(is_due(0));

    hc_ledger_reset(&ledger);
    hc_ledger_set(&ledger, HC_CONFIDENCE, 0);
    charge(0, 4);
    ck_assert(is_due(0));
    ck_assert(!hc_ledger_is_due(&ledger, &accounts[0], 1));
}

START_TEST(a_late_answer_does_not_rearm_a_newer_firing)
{
    uint64_t first = hc_ledger_fire(&ledger, &accounts[0]);

    hc_ledger_rearm_all(&ledger);
    ck_assert(hc_ledger_is_armed(&ledger, &accounts[0]));
    uint64_t second = hc_ledger_fire(&ledger, &accounts[0]);
    hc_ledger_rearm(&accounts[0], first);
    ck_assert(!hc_ledger_is_armed(&ledger, &accounts[0]));
    hc_ledger_rearm(&accounts[0], second);
    ck_assert(hc_ledger_is_armed(&ledger, &accounts[0]));
}

START_TEST(setting_total_scales_charges_over_the_whole_range)
{
    const double totals[] = {1e300, 1e-300, 100};

    hc_ledger_set(&ledger, HC_HALFLIFE, 0);
    charge(0, 3);
    charge(1, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(totals); i++) {
        hc_ledger_set(&ledger, HC_TOTAL, totals[i]);
        ck_assert_double_eq_tol(charge_of(0) / totals[i], 0.75, 1e-12);
    }
    hc_ledger_set(&ledger, HC_TOTAL, 0);
    ck_assert_double_eq(charge_of(0), 0);
    ck_assert_double_eq(hc_ledger_share_of(&ledger, &accounts[0]), 0);
}

TEST_CASE("ledger")
{
    tcase_add_checked_fixture(tests, start, NULL);
    tcase_add_loop_test(tests, agrees_with_the_model, 0, SEEDS);
    tcase_add_test(tests, a_year_of_samples_keeps_its_precision);
    tcase_add_test(tests, an_old_charge_is_rescaled_and_not_wiped);
    tcase_add_test(tests, one_huge_sample_overflows_nothing);
    tcase_add_test(tests, a_trigger_needs_sixteen_samples_unless_confidence_is_zero);
    tcase_add_test(tests, a_late_answer_does_not_rearm_a_newer_firing);
    tcase_add_test(tests, setting_total_scales_charges_over_the_whole_range);
}
