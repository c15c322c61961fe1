/* compiler.h - turns bytecode into machine code, with libgccjit. */
#pragma once

#include "interpreter.h"

/*
 * Ends each struct compile in `batch` with code or a refusal. They must be of one tier, and of
 * different functions. Returns what holds their code, for compiler_release(), or NULL if none has
 * any.
 */
void *compiler_run(const GPtrArray *batch);

/* The CPU time of a batch, besides what its functions add. */
#define COMPILER_RUN_MS 28

/* What compiling it adds to a batch's CPU time, as estimated from its size. */
double compiler_cost_ms(const struct function *f);

void compiler_release(void *library);
