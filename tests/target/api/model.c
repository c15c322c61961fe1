/* model.c - seeded random samples, charged through the API and to a plain model of the rules. */
#include "target/api/host.h"

#include <math.h>

enum { OBJECTS = 40, DEEPEST = 6, SAMPLES = 10000, SEEDS = 5, LEAST_EVIDENCE = 16 };

static const struct rules {
    double watermark, parent2, confidence, halflife;
} rule_sets[] = {{0.09, 0.5, 0, 0}, {0.09, 0.5, 3, 0.5}, {0.05, 1, 2, 0.02}, {0.05, 2, 0, 0.002}};

static struct object {
    hotcharge_code code;
    double charge, credit;
    bool is_due;
} objects[OBJECTS];

static double total, weights, squared_weights;

static struct object *object_of(hotcharge_code code)
{
    struct object *object = objects;

    while (object->code != code)
        verify(++object < objects + OBJECTS);
    return object;
}

static void decay(double kept)
{
    for (int i = 0; i < OBJECTS; i++) {
        objects[i].charge *= kept;
        objects[i].credit *= kept;
    }
    total *= kept;
    weights *= kept;
    squared_weights *= kept * kept;
}

static void add_sample(const struct rules *rules, const hotcharge_code *stack, int depth,
                       double part)
{
    weights += part;
    squared_weights += part * part;
    for (int k = 0; k < depth; k++) {
        object_of(stack[k])->charge += part;
        object_of(stack[k])->credit += part;
        total += part;
        part *= rules->parent2 / 2;
    }
}

/* Returns how many fire. */
static int fire(const struct rules *rules, const hotcharge_code *stack, int depth)
{
    double evidence = weights * weights / squared_weights;
    double error = sqrt(rules->watermark * (1 - rules->watermark) / evidence);
    int fired = 0;

    if (rules->confidence > 0 && evidence < LEAST_EVIDENCE)
        return 0;
    for (int k = 0; k < depth; k++) {
        struct object *object = object_of(stack[k]);

        if (object->credit / total > rules->watermark + rules->confidence * error) {
            object->credit = 0;
            object->is_due = true;
            fired++;
        }
    }
    return fired;
}

static bool agrees(const struct object *object, double charge, double share)
{
    return fabs(charge / object->charge - 1) < 1e-6 &&
           fabs(share * total / object->charge - 1) < 1e-6;
}

static enum hotcharge_verdict check_trigger(const struct hotcharge_trigger *trigger, void *unused)
{
    struct object *object = object_of(trigger->code);

    (void)unused;
    verify(object->is_due && agrees(object, trigger->charge, trigger->share));
    object->is_due = false;
    return HOTCHARGE_REARM;
}

/* A few objects take most of the samples, and which they are drifts. Returns how many fired. */
static int play_sample(const struct rules *rules, GRand *random, int number)
{
    hotcharge_code stack[DEEPEST];
    int depth = g_rand_int_range(random, 1, DEEPEST + 1);
    double ms = g_rand_double_range(random, 0.5, 1.5);
    double unit = ldexp(1, number / 1000);

    for (int k = 0; k < depth; k++) {
        int rank = (int)(pow(g_rand_double(random), 5) * OBJECTS);

        stack[k] = objects[(rank + number / 2000 * 7) % OBJECTS].code;
    }
    decay(rules->halflife > 0 ? exp2(-ms / (1000 * rules->halflife)) : 1);
    add_sample(rules, stack, depth, unit * ms);
    int fired = fire(rules, stack, depth);

    set("unit", unit);
    verify(hotcharge_charge(stack, depth, ms) == 0);
    verify(hotcharge_poll() == fired);
    return fired;
}

static void assert_same_ranking(void)
{
    struct hotcharge_entry top[OBJECTS];
    int ranked = 0;

    assert_near(get("total"), total);
    for (int i = 0; i < OBJECTS; i++)
        ranked += objects[i].charge / total > 0.001;
    ck_assert_int_eq(hotcharge_top(top, OBJECTS), ranked);
    for (int i = 0; i < ranked; i++) {
        ck_assert(agrees(object_of(top[i].code), top[i].charge, top[i].share));
        ck_assert(i == 0 || top[i].charge <= top[i - 1].charge);
    }
}

START_TEST(charges_and_triggers_follow_the_model)
{
    const struct rules *rules = &rule_sets[_i / SEEDS];
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    int fired = 0;

    set("watermark", rules->watermark);
    set("parent2", rules->parent2);
    set("confidence", rules->confidence);
    set("halflife", rules->halflife);
    for (int i = 0; i < OBJECTS; i++)
        objects[i].code = new_code("modelled");
    ck_assert_int_eq(hotcharge_on_trigger(check_trigger, NULL, HOTCHARGE_ON_POLL), 0);
    for (int number = 0; number < SAMPLES; number++)
        fired += play_sample(rules, random, number);
    ck_assert_int_gt(fired, 5);
    assert_same_ranking();
}

TEST_CASE("model")
{
    tcase_add_loop_test(tests, charges_and_triggers_follow_the_model, 0,
                        SEEDS * G_N_ELEMENTS(rule_sets));
}
