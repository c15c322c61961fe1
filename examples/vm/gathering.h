/*
 * gathering.h - gathers functions that have fired, until together they repay a run of the compiler.
 *
 * A function's cost is only what it adds to a batch. One that repays just that is worth compiling
 * in company, but not alone. For one thread only.
 */
#pragma once

#include "bytecode.h"

/* Notes a trigger's saving. If that makes a batch worth its run, the batch goes to the queue. */
void gathering_add(struct function *f, double saving_ms);
