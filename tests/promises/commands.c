/* commands.c - the flags, words, variables and exit statuses that scripts may rely on. */
#include "promises/promises.h"

#define FILTERS "--focus= --ignore= --thread= --process= --from= --to= --inline "
#define LENS "--stacks= --time= "
#define SETTINGS_1_1 "--rotate= --keep= --duration= --paused --waits= --cost= --horizon= --warm= "

/* A flag that takes a value ends in "=". */
static const char *const flags[][2] = {
    {"run", "--watermark= --halflife= --parent2= --confidence= --budget= --frames= --hz= --top= "
            "--report= --jitlog="},
    {"report", FILTERS "--callers= --callees= --tree --by= --top= --min-percent= --json"},
    {"annotate", FILTERS "--source-dir= --trust-source --context= --json"},
    {"export", FILTERS "--format= --output= -o="},
    {"diff", FILTERS "--threshold= --noise= --top= --json"},
    {"top", "--sort= --filter= --show-callers --watermark= --halflife= --plain --count= -n= "
            "--interval= --top="},
    {"traces", "--top= --trace= --stage= --json"},
    {"ctl", "-h"},
    {"help", "-h"},

    /* From 1.1. */
    {"run", LENS SETTINGS_1_1},
    {"attach", LENS SETTINGS_1_1 "--watermark= --halflife= --parent2= --confidence= --budget= "
                                 "--frames= --hz= --top= --report= --jitlog="},
    {"report", LENS},
    {"annotate", LENS "--asm --binary="},
    {"export", LENS "--source-dir= --no-source"},
    {"diff", LENS "--output= -o="},
    {"top", LENS},
    {"serve", LENS "--listen= --token-file="},
    {"ctl", "--only"},
};

START_TEST(a_command_takes_its_flags)
{
    g_auto(GStrv) pieces = g_strsplit(flags[_i][1], "=", 0);
    g_autofree char *with_values = g_strjoinv(" value", pieces);
    struct outcome outcome = shell("\"$HOTCHARGE\" %s %s --help", flags[_i][0], with_values);

    ck_assert_msg(outcome.status == 0, "%s", outcome.err);
}

static const struct {
    const char *arguments;
    int status;
} statuses[] = {
    {"--version", 0},
    {"-V", 0},
    {"nonsense", 2},
    {"run --frames guest -- sh -c 'exit 7'", 7},
    {"run --watermark 5% --halflife 200ms --budget 2s --hz 0.1kHz true", 0},
    {"run --hz 0 true", 2},
    {"run --jitlog absent/log true", 1},
    {"run ./demo", 126},
    {"run ./absent", 127},
    {"report --by function - <demo", 0},
    {"report absent", 1},
    {"report --callers absent demo", 1},
    {"report", 2},
    {"annotate absent demo", 1},
    {"export --format pprof -o out demo", 0},
    {"export --format flamegraph -o out demo", 0},
    {"export -o out.folded demo", 0},
    {"export -o out.pb.gz demo", 0},
    {"export -o out.html demo", 0},
    {"diff --threshold 5 demo demo", 0},
    {"diff demo absent", 2},
    {"top --sort heat demo", 0},
    {"top --sort self demo", 0},
    {"top --sort total demo", 0},
    {"top --sort fired demo", 0},
    {"top --sort name demo", 0},
    {"top absent", 1},
    {"traces --trace 1 --stage noopt pypy", 0},
    {"traces --trace 1 --stage asm pypy", 0},
    {"traces demo.c", 1},
    {"ctl $$", 1},
    {"ctl $$ hz=100", 2},

    /* From 1.1. */
    {"run --frames script --rotate 1h30m --duration '2 hours' --paused=off true", 0},
    {"attach", 2},
    {"serve", 2},
    {"report --stacks native --time cpu demo", 0},
    {"export --format perf-script -o out demo", 0},
    {"export --format warm -o out demo", 0},
    {"export -o out.perf demo", 0},
    {"export -o out.perf.gz demo", 0},
    {"export -o out.warm demo", 0},
    {"diff -o out.html demo demo", 0},
};

START_TEST(commands_exit_with_their_statuses)
{
    fetch_logs();
    for (size_t i = 0; i < G_N_ELEMENTS(statuses); i++) {
        struct outcome outcome = shell("\"$HOTCHARGE\" %s", statuses[i].arguments);

        ck_assert_msg(outcome.status == statuses[i].status, "%s: status %d: %.1000s",
                      statuses[i].arguments, outcome.status, outcome.err);
    }
}

START_TEST(the_variables_are_read_and_ctl_shows_them)
{
    struct outcome outcome = shell(
        "HOTCHARGE_WATERMARK=0.25 HOTCHARGE_HALFLIFE=2 HOTCHARGE_PARENT2=1 "
        "HOTCHARGE_CONFIDENCE=4 HOTCHARGE_BUDGET=30 HOTCHARGE_FRAMES=guest HOTCHARGE_HZ=100 "
        "HOTCHARGE_TOP=3 HOTCHARGE_REPORT=text HOTCHARGE_JITLOG=log LD_PRELOAD=\"$LIBHOTCHARGE\" "
        "sh -c '\"$HOTCHARGE\" ctl $$ watermark halflife parent2 confidence budget frames hz top "
        "reset pause paused resume paused frames=native frames; exit'");

    ck_assert_str_eq(outcome.out, "watermark=0.25\nhalflife=2\nparent2=1\nconfidence=4\nbudget=30\n"
                                  "frames=guest\nhz=100\ntop=3\npaused=yes\npaused=no\n"
                                  "frames=native\n");
    ck_assert_int_eq(shell("test -s text && test -s log").status, 0);
}

START_TEST(the_variables_of_1_1_are_read_and_ctl_shows_them)
{
    struct outcome outcome =
        shell("echo '# hotcharge warm list' >list && HOTCHARGE_WARM=list HOTCHARGE_COST=20 "
              "HOTCHARGE_HORIZON=3 HOTCHARGE_ROTATE=1m HOTCHARGE_KEEP=2 HOTCHARGE_DURATION=1h "
              "HOTCHARGE_PAUSED=yes HOTCHARGE_WAITS=10 HOTCHARGE_FRAMES=script "
              "HOTCHARGE_JITLOG=log.%%t LD_PRELOAD=\"$LIBHOTCHARGE\" sh -c '\"$HOTCHARGE\" ctl $$ "
              "cost horizon rotate keep duration paused waits frames; exit'");

    ck_assert_str_eq(outcome.out, "cost=20\nhorizon=3\nrotate=60\nkeep=2\nduration=3600\n"
                                  "paused=yes\nwaits=10\nframes=script\n");
    ck_assert_int_eq(shell("test -s log.*Z").status, 0);
}

TEST_CASE("commands")
{
    tcase_add_loop_test(tests, a_command_takes_its_flags, 0, G_N_ELEMENTS(flags));
    tcase_add_test(tests, commands_exit_with_their_statuses);
    tcase_add_test(tests, the_variables_are_read_and_ctl_shows_them);
    tcase_add_test(tests, the_variables_of_1_1_are_read_and_ctl_shows_them);
}
