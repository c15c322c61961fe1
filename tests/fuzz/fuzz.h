/* fuzz.h - what the libFuzzer targets share. scripts/fuzz builds, seeds and runs them. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* What is left of the fuzzer's bytes. */
struct input {
    const uint8_t *bytes;
    size_t size;
};

typedef void target_fn(struct input input);

/* The variable FUZZ_TARGET chooses one by its name. */
#define FUZZ_TARGET(name)                                                                          \
    static target_fn fuzz_##name;                                                                  \
    __attribute__((constructor)) static void offer_##name(void)                                    \
    {                                                                                              \
        offer_target(#name, fuzz_##name);                                                          \
    }                                                                                              \
    static void fuzz_##name(struct input input)

void offer_target(const char *name, target_fn *target);

/* Above any that the kernel gives. */
enum { NO_SUCH_PID = 1 << 30 };

/* These take from the front, and give zeros once nothing is left. */
void take_bytes(struct input *input, void *bytes, size_t size);
uint64_t take_number(struct input *input, size_t size);

/* The rest, up to any NUL, for the caller to free. */
char *text_of(struct input input);

/* The path of a file that holds these bytes until the next call. */
const char *file_of(struct input input);

struct output {
    FILE *stream;
    char *text;
    size_t size;
};

enum output_kind { ANY_BYTES, TABBED_TEXT, PLAIN_TEXT, JSON };

FILE *open_output(struct output *output);

/* Closes it. Text must be UTF-8 that cannot drive a terminal, and JSON must parse too. */
void check_output(struct output *output, enum output_kind kind);
