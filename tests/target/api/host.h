/* host.h - what the tests that call the library in their own process share. */
#pragma once

#include "hotcharge.h"
#include "support/support.h"
#include "support/target.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* As ck_assert(), which writes to a file each time that it passes and so is too slow for loops. */
#define verify(condition) ((condition) ? (void)0 : verify_failed(#condition, __FILE__, __LINE__))
__attribute__((noreturn)) void verify_failed(const char *condition, const char *file, int line);

#define assert_near(value, expected) ck_assert_double_eq_tol(value, expected, 1e-5 * (expected))

/* Calls that must succeed. */
double get(const char *name);
void set(const char *name, double value);
hotcharge_code new_code(const char *name);
void charge(hotcharge_code code, double ms);
pthread_t start_thread(void *(*run)(void *), void *argument);

/* 0 for an object that the dump leaves out. */
double charge_of(hotcharge_code code);

/* The name lasts until the next call. */
const char *name_of(hotcharge_code code);

/* Turns off decay and the need for evidence: charges add up, and one sample can fire. */
void use_plain_ledger(void);

/* What count_call(), an async-signal-safe callback, has seen of a tally given as its `arg`. */
struct tally {
    enum hotcharge_verdict answer;
    _Atomic int calls;
    _Atomic pid_t last_thread;
    struct hotcharge_trigger last;
};

enum hotcharge_verdict count_call(const struct hotcharge_trigger *trigger, void *tally);
void listen_with(struct tally *tally, enum hotcharge_delivery how);

/* Sleeps until another thread has brought `counter` to `least`; Check's timeout bounds it. */
void await(const _Atomic int *counter, int least);

/* Runs `check` in a forked child, where it uses REQUIRE(), and fails if the child does. */
void assert_in_child(void (*check)(void));
