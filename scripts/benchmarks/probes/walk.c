/* walk hotcharge|unw_backtrace DEPTH - times a warm walk. It is linked with src/stacks/unwind. */
#include "stacks/unwind/walk.h"
#include "probe.h"
#include "stacks/unwind/learn.h"
#include "stacks/unwind/own_memory.h"
#include "stacks/unwind/private_libunwind.h"

#include <pthread.h>

enum { BATCHES = 101, WALKS_A_BATCH = 100 };

static bool is_hotcharge;
static int depth;
static struct hc_stack_bounds bounds;

static void set_up_unwinder(void)
{
    pthread_attr_t attributes;
    void *low;
    size_t size;

    REQUIRE(hc_libunwind_map() == 0 && hc_learner_prepare());
    hc_own_memory_init();

    REQUIRE(pthread_getattr_np(pthread_self(), &attributes) == 0);
    REQUIRE(pthread_attr_getstack(&attributes, &low, &size) == 0);
    pthread_attr_destroy(&attributes);
    bounds = (struct hc_stack_bounds){(uintptr_t)low, (uintptr_t)low + size};
}

/* Inlined, so that both walks start from the same frame. Returns how many frames it found. */
__attribute__((always_inline)) static inline int walk(const ucontext_t *context)
{
    static struct hc_raw_stack stack;
    static void *addresses[HC_MOST_FRAMES];

    if (!is_hotcharge)
        return unw_backtrace(addresses, HC_MOST_FRAMES);
    hc_walk(&hc_own_memory, context, bounds, false, &stack);
    return stack.depth;
}

static KEEP void measure(void)
{
    static double batches_ns[BATCHES];
    ucontext_t context;

    REQUIRE(getcontext(&context) == 0);
    const int frames = walk(&context);
    REQUIRE(frames > depth);

    CALLGRIND_TOGGLE_COLLECT;
    for (int batch = 0; batch < BATCHES; batch++) {
        double start = now_ns();

        for (int i = 0; i < WALKS_A_BATCH; i++)
            REQUIRE(walk(&context) == frames);
        batches_ns[batch] = now_ns() - start;
    }
    CALLGRIND_TOGGLE_COLLECT;
    printf("{\"ns\": %.1f, \"frames\": %d, \"calls\": %d}\n",
           median(batches_ns, BATCHES) / WALKS_A_BATCH, frames, BATCHES * WALKS_A_BATCH);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    is_hotcharge = strcmp(argv[1], "hotcharge") == 0;
    depth = (int)number_argument(argv[2]);
    set_up_unwinder();
    descend(depth, measure);
    return 0;
}
