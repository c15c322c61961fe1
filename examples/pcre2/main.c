/* main.c - runs one rule set under one policy: answers go to stdout, and figures to stderr. */
#include "policies.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RULE_SETS "skewed, flat, slow or mixed"
#define POLICIES "none, all, counter, hotcharge or both"

static double scale = 1;
static int seed = 1;
static gint64 threshold = 10;
static double cost_ms = 0.03;

static const GOptionEntry flags[] = {
    {"scale", 0, 0, G_OPTION_ARG_DOUBLE, &scale, "Multiply the number of rules (1)", "FACTOR"},
    {"seed", 0, 0, G_OPTION_ARG_INT, &seed, "Make other patterns, text and order (1)", "N"},
    {"threshold", 0, 0, G_OPTION_ARG_INT64, &threshold,
     "counter and both: compile a pattern at its Nth search (10)", "N"},
    {"cost", 0, 0, G_OPTION_ARG_DOUBLE, &cost_ms, "hotcharge and both: what a compile takes (0.03)",
     "MS"},
    {0}};

static _Noreturn void usage_error(const char *message)
{
    g_printerr("match: %s; see --help\n", message);
    exit(2);
}

static void parse_flags(int *argc, char ***argv)
{
    g_autoptr(GOptionContext) parser = g_option_context_new("RULES POLICY");
    GError *error = NULL;

    g_option_context_set_summary(parser, "RULES is " RULE_SETS ".\nPOLICY is " POLICIES ".");
    g_option_context_add_main_entries(parser, flags, NULL);
    if (!g_option_context_parse(parser, argc, argv, &error))
        usage_error(error->message);
    if (*argc != 3)
        usage_error("give a rule set and a policy");
    if (!(scale > 0 && scale <= 100))
        usage_error("--scale must be above 0 and at most 100");
    if (threshold < 1)
        usage_error("--threshold must be 1 or more");
    if (!(cost_ms > 0 && cost_ms <= 1000))
        usage_error("--cost must be above 0 and at most 1000 milliseconds");
}

static struct policy policy_named(const char *name)
{
    if (strcmp(name, "none") == 0)
        return (struct policy){0};
    if (strcmp(name, "all") == 0)
        return (struct policy){.compiles_all = true};
    if (strcmp(name, "counter") == 0)
        return (struct policy){.threshold = threshold};
    if (strcmp(name, "hotcharge") == 0)
        return (struct policy){.cost_ms = cost_ms};
    if (strcmp(name, "both") == 0)
        return (struct policy){.threshold = threshold, .cost_ms = cost_ms};
    usage_error("the policy must be " POLICIES);
}

/* getrusage() would not do: its peak includes that of the process before exec(). */
static long peak_kb(void)
{
    static const char label[] = "VmHWM:";
    g_autofree char *status = NULL;

    g_file_get_contents("/proc/self/status", &status, NULL, NULL);

    const char *line = status ? strstr(status, label) : NULL;
    if (line)
        return strtol(line + strlen(label), NULL, 10);
    g_printerr("match: cannot read the peak memory from /proc/self/status\n");
    exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    parse_flags(&argc, &argv);

    struct policy policy = policy_named(argv[2]);
    struct rule_set *set = rule_set_new(argv[1], scale, seed);
    if (!set)
        usage_error("the rule set must be " RULE_SETS);

    struct results results = policy_run(&policy, set);
    printf("%" G_GUINT64_FORMAT " matches, checksum %016" G_GINT64_MODIFIER "x\n", results.matches,
           results.checksum);
    g_printerr("match: rules=%u compiled=%u compile_ms=%.2f code_kb=%zu peak_kb=%ld\n",
               set->rules->len, results.compiled, results.compile_ms, results.code_bytes / 1024,
               peak_kb());
    rule_set_free(set);
    if (fflush(stdout) == 0)
        return EXIT_SUCCESS;
    perror("match: cannot write the answers");
    return EXIT_FAILURE;
}
