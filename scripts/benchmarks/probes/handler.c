/* handler SIGNAL THREADS - times the handler of SIGNAL while each thread spins at depth 32. */
#include "probe.h"
#include "stopwatch.h"

#include <pthread.h>

static KEEP void spin(void)
{
    while (!stopwatch_is_full())
        churn();
}

static void *run(void *unused)
{
    descend(USUAL_DEPTH, spin);
    return unused;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    stopwatch_start((int)number_argument(argv[1]));
    for (long others = number_argument(argv[2]) - 1; others > 0; others--) {
        pthread_t thread;

        REQUIRE(pthread_create(&thread, NULL, run, NULL) == 0);
    }
    run(NULL);
    stopwatch_print();
    return 0;
}
