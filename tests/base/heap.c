/* heap.c - the priority queue, against a search of all its members. */
#include "base/heap.h"

#include "support/support.h"

enum { NODES = 200 };

START_TEST(the_first_is_the_highest_and_then_the_earliest)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct hc_heap heap = {0};
    struct hc_heap_node nodes[NODES];
    int arrivals[NODES] = {0}; /* 0 for a node that is not in the heap */
    double priorities[NODES] = {0};
    int faults = 0;

    for (int step = 1; step < 20000; step++) {
        int i = heap.first && step % 3 == 0 ? (int)(heap.first - nodes)
                                            : g_rand_int_range(random, 0, NODES);
        double priority = g_rand_int_range(random, 0, 20);
        int best = -1;

        if (!arrivals[i]) {
            hc_heap_add(&heap, &nodes[i], priorities[i] = priority);
            arrivals[i] = step;
        } else if (g_rand_boolean(random)) {
            hc_heap_raise(&heap, &nodes[i], priority);
            priorities[i] = MAX(priorities[i], priority);
        } else {
            hc_heap_remove(&heap, &nodes[i]);
            arrivals[i] = 0;
        }
        for (int k = 0; k < NODES; k++)
            if (arrivals[k] &&
                (best < 0 || priorities[k] > priorities[best] ||
                 (priorities[k] == priorities[best] && arrivals[k] < arrivals[best])))
                best = k;
        faults += heap.first != (best < 0 ? NULL : &nodes[best]);
    }
    ck_assert_int_eq(faults, 0);
}

TEST_CASE("heap")
{
    tcase_add_test(tests, the_first_is_the_highest_and_then_the_earliest);
}
