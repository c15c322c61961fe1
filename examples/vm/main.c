/* main.c - runs one workload under one policy: answers go to stdout, and figures to stderr. */
#include "policies.h"
#include "workloads.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define WORKLOADS "kernel, phases, flat, startup, server, tail or costs"
#define POLICIES "never, counter, hotcharge or oracle"

static double scale = 1;
static struct policy_options options = {.threshold = 10000};

static const GOptionEntry flags[] = {
    {"scale", 0, 0, G_OPTION_ARG_DOUBLE, &scale, "Multiply the work (1)", "FACTOR"},
    {"threshold", 0, 0, G_OPTION_ARG_INT64, &options.threshold,
     "counter: compile after this many calls and back edges (10000)", "N"},
    {"scaled", 0, 0, G_OPTION_ARG_NONE, &options.scaled,
     "counter: scale the threshold by each function's cost", NULL},
    {"tiered", 0, 0, G_OPTION_ARG_NONE, &options.tiered,
     "hotcharge: compile by the watermark rule, in two tiers", NULL},
    {"budget", 0, 0, G_OPTION_ARG_DOUBLE, &options.budget,
     "hotcharge: also compile whatever has run this long (off)", "MS"},
    {"wait", 0, 0, G_OPTION_ARG_NONE, &options.wait,
     "counter and oracle: pause the program while compiling", NULL},
    {0}};

static _Noreturn void usage_error(const char *message)
{
    g_printerr("vm: %s; see --help\n", message);
    exit(2);
}

static void parse_flags(int *argc, char ***argv)
{
    g_autoptr(GOptionContext) parser = g_option_context_new("WORKLOAD POLICY");
    GError *error = NULL;

    g_option_context_set_summary(parser, "WORKLOAD is " WORKLOADS ".\nPOLICY is " POLICIES ".");
    g_option_context_add_main_entries(parser, flags, NULL);
    if (!g_option_context_parse(parser, argc, argv, &error))
        usage_error(error->message);
    if (*argc != 3)
        usage_error("give a workload and a policy");
    if (!(scale > 0 && scale <= 1000))
        usage_error("--scale must be above 0 and at most 1000");
    if (options.threshold < 1)
        usage_error("--threshold must be 1 or more");
    if (!isfinite(options.budget) || options.budget < 0)
        usage_error("--budget must be a number of milliseconds, 0 or more");
}

/* A slow compile shows in this, as longer spent interpreting. Other load does not. */
static double thread_seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

static void run(const GPtrArray *program, const struct policy *policy)
{
    double start = thread_seconds();

    queue_start(policy->observer);
    if (policy->start)
        policy->start(program, &options);
    vm_call(program->pdata[0], 0);
    double seconds = thread_seconds() - start;

    if (policy->stop)
        policy->stop();
    struct compile_counts counts = queue_stop();
    queue_free();
    g_printerr("vm: seconds=%.3f compiled=%u declined=%u wasted=%u loop_entries=%u\n", seconds,
               counts.done, counts.declined, counts.wasted, vm.loop_entries);
}

int main(int argc, char **argv)
{
    parse_flags(&argc, &argv);

    const struct policy *policy = policy_find(argv[2]);
    if (!policy)
        usage_error("the policy must be " POLICIES);
    g_autoptr(GPtrArray) program = workload_new(argv[1], scale);
    if (!program)
        usage_error("the workload must be " WORKLOADS);

    run(program, policy);
    if (fflush(stdout) == 0)
        return EXIT_SUCCESS;
    perror("vm: cannot write the answers");
    return EXIT_FAILURE;
}
