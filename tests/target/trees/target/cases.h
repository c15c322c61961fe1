/* cases.h - what the host's cases share. Most spend WORK_MS in work(). */
#pragma once

#include "support/target.h"

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/wait.h>

enum { WORK_MS = 80, CANNOT_RUN_HERE = 77 };

extern const struct target_case family_cases[], ending_cases[], confinement_cases[],
    locked_memory_cases[];
extern char **arguments;

void work(double ms);
void do_work(void);
void do_nothing(void);
void start_thread(void *(*run)(void *));
void *keep_busy(void *unused);

/* Waits for a child, which must succeed. */
void reap(pid_t child);
void in_child(void (*run)(void));

/* Becomes this program's "work" case. */
void exec_work(char **environment);

/* Replaces this process with `command`, under a filter that fails one system call. */
void exec_denying(int call, char **command);
