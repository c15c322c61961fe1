/* routines.h - the bytecode functions that workloads are made of. Each is added to `program`. */
#pragma once

#include "bytecode.h"

/* Counts the iterations along one row of the Mandelbrot set, in fixed point. */
struct function *mandelbrot_row(GPtrArray *program);

/* Counts the Collatz steps of 1,000 numbers. */
struct function *collatz_steps(GPtrArray *program);

/* Counts the primes below about 60,000, with a sieve. */
struct function *count_primes(GPtrArray *program);

/* Takes the CRC-32 of 8 KB, a bit at a time. */
struct function *checksum(GPtrArray *program);

/* Stands for ordinary code: `trips` passes over arithmetic that is drawn from `random`. */
struct function *filler(GPtrArray *program, GRand *random, uint64_t trips);

/* The same in any size: `steps` of two instructions each, of which `looped` are in the loop. */
struct function *sized_filler(GPtrArray *program, GRand *random, int steps, int looped,
                              uint64_t trips);
