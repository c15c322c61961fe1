#include "probe.h"

#define FRAME(name, next)                                                                          \
    static KEEP void name(void (*leaf)(void))                                                      \
    {                                                                                              \
        volatile char locals[40];                                                                  \
                                                                                                   \
        locals[0] = 0;                                                                             \
        next(leaf);                                                                                \
        locals[1] = locals[0];                                                                     \
    }
#define TWO(name, next) FRAME(name##_2, next) FRAME(name, name##_2)
#define FOUR(name, next) TWO(name##_4, next) TWO(name, name##_4)
#define EIGHT(name, next) FOUR(name##_8, next) FOUR(name, name##_8)
#define SIXTEEN(name, next) EIGHT(name##_16, next) EIGHT(name, name##_16)
#define THIRTY_TWO(name, next) SIXTEEN(name##_32, next) SIXTEEN(name, name##_32)
#define CALL(leaf) leaf()

THIRTY_TWO(under_32, CALL)
THIRTY_TWO(under_64, under_32)
THIRTY_TWO(under_96, under_64)
THIRTY_TWO(under_128, under_96)

void descend(int depth, void (*leaf)(void))
{
    static void (*const entries[])(void (*)(void)) = {under_32, under_64, under_96, under_128};

    REQUIRE(depth > 0 && depth <= MOST_DEPTH && depth % 32 == 0);
    entries[depth / 32 - 1](leaf);
}

static int by_value(const void *left, const void *right)
{
    double difference = *(const double *)left - *(const double *)right;

    return (difference > 0) - (difference < 0);
}

double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, by_value);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

long number_argument(const char *text)
{
    char *end;
    long number = strtol(text, &end, 10);

    REQUIRE(end != text && *end == '\0' && number >= 0);
    return number;
}
