/* http.c - serve on a running process, with real clients. */
#include "support/support.h"

#include <netinet/in.h>
#include <poll.h>
#include <unistd.h>

#define BUSY "i=0; while [ $i -lt 2000 ]; do i=$((i+1)); done; sleep 0.02"
#define IDLE "read line <never"
#define PROFILE "/debug/pprof/profile"

#define FUNCTIONS                                                                                  \
    "url=$(cat url); origin=${url%%/*}; "                                                          \
    "get() { curl --noproxy '*' --silent --globoff --max-time 30 \"$@\"; }; "                      \
    "code() { get -o /dev/null -w '%%{http_code} ' \"$@\"; }; "                                    \
    "pprof() { PPROF_TMPDIR=. no_proxy='*' go tool pprof \"$@\"; }; "                              \
    "await() { timeout 30 sh -c \"until [ -s $1 ]; do sleep 0.02; done\"; }; "

#define client(format, ...) shell(FUNCTIONS format, ##__VA_ARGS__)

/* The target has a name that would be markup, and no log. */
static void start(const char *work, const char *flags)
{
    skip_unless_installed("curl");
    client("mkfifo never; \"$HOTCHARGE\" run --jitlog /dev/null -- timeout 50 sh -c "
           "'echo $$ >pid; while :; do %s; done' '</script><b>' >out 2>err & await pid; "
           "{ \"$HOTCHARGE\" serve %s $(cat pid) >url 2>said & echo $! >server; wait $!; "
           "echo $? >status; } >/dev/null 2>&1 & await url",
           work, flags);
    ck_assert_msg(*shell("cat url").out, "%s", shell("cat err said").out);
}

static void stop(void)
{
    client("[ -s pid ] && kill $(cat pid) && await status");
}

static void crowd(int *sockets, int count, const char *request)
{
    int port = (int)g_ascii_strtoll(client("echo ${origin##*:}").out, NULL, 10);
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};

    for (int i = 0; i < count; i++) {
        sockets[i] = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
        ck_assert_int_eq(connect(sockets[i], (void *)&address, sizeof address), 0);
        ck_assert_int_eq(write(sockets[i], request, strlen(request)), strlen(request));
    }
}

START_TEST(pprof_reads_two_seconds_for_twenty_clients_at_once)
{
    skip_unless_installed("go");
    start(BUSY, "");
    client("for i in $(seq 20); do pprof -top \"$url" PROFILE "?seconds=2\" >top$i & done; wait");
    ck_assert_str_eq(shell("cat top* | grep -c '^Duration: 2s, Total samples = [1-9]'").out,
                     "20\n");
    ck_assert_str_eq(shell("cat top* | grep -c '^Time: '").out, "20\n");
}

START_TEST(an_idle_process_has_a_duration_and_a_period)
{
    skip_unless_installed("go");
    start(IDLE, "");

    const char *raw = client("pprof -raw \"$url" PROFILE "?seconds=1\"").out;
    assert_contains(raw, "Duration: 1s");
    assert_contains(raw, "Period: 4000000");
    assert_contains(raw, "none was taken");
}

START_TEST(work_just_before_the_request_is_left_out)
{
    skip_unless_installed("go");
    start("while [ ! -e rest ]; do :; done; echo >resting; " IDLE, "");
    client("sleep 0.2; touch rest; await resting; get -o cpu.pb.gz $url" PROFILE "?seconds=0.5");

    /* The collector's open window holds up to 60 of its samples. */
    const char *top = client("pprof -top -sample_index samples cpu.pb.gz").out;
    ck_assert_msg(g_regex_match_simple("Duration: 500ms, Total samples = \\d ", top, 0, 0), "%s",
                  top);
}

static const char *const endings[][2] = {
    {"kill $(cat pid)", "the run ended"},
    {"kill -INT $(cat server)", "serve got no more samples"},
    {"kill -TERM $(cat server)", "serve got no more samples"},
};

START_TEST(at_the_end_a_waiting_client_gets_what_there_is)
{
    start(BUSY, "");

    struct outcome outcome =
        client("get -o cpu.pb.gz \"$url" PROFILE "?seconds=600\" & sleep 1.5; %s; wait; "
               "await status; zcat cpu.pb.gz | tr -cd '[:print:]'",
               endings[_i][0]);
    assert_contains(outcome.out, endings[_i][1]);
    ck_assert_str_eq(shell("cat status").out, "0\n");
}

START_TEST(a_run_with_no_log_ends_cleanly_though_a_child_lives_on)
{
    shell("mkfifo never rest; \"$HOTCHARGE\" run --jitlog '' -- sh -c "
          "'cat never & echo $$ >first; read line <rest' >out 2>err &");
    client("await first; { \"$HOTCHARGE\" serve $(cat first) >url 2>said; echo $? >status; } & "
           "await url; echo >rest; await status; echo >never");

    assert_contains(shell("cat said").out, "has ended");
    ck_assert_str_eq(shell("cat status").out, "0\n");
}

START_TEST(the_page_is_a_flame_graph_that_keeps_the_token_and_names_harmless)
{
    start(BUSY, "");

    const char *reply = client("get -i $url/").out;
    ck_assert(
        g_regex_match_simple("^http://127.0.0.1:\\d+/[0-9a-f]{32}$", shell("cat url").out, 0, 0));
    assert_contains(reply, "Referrer-Policy: no-referrer");
    assert_contains(reply, "Flame graph");
    assert_contains(reply, "\\u003c/script>\\u003cb>");
    assert_lacks(reply, client("printf %%s ${url##*/}").out);
}

START_TEST(each_request_gets_its_status)
{
    shell("printf 'a/b+c=\\r\\n' >token");
    start(IDLE, "--token-file token --listen localhost");
    ck_assert_str_eq(client("code $url $url/ $url/" PROFILE "?seconds=50ms -o /dev/null "
                            "-o /dev/null; code -I $url/; code -I $url" PROFILE "; "
                            "code -H 'Authorization: Bearer a/b+c=' $origin" PROFILE "?seconds=0.1")
                         .out,
                     "200 200 200 200 200 200 ");
    ck_assert_str_eq(client("code $origin/; code $origin" PROFILE "; code ${url}x/; "
                            "code -d x $origin/; code -H 'Authorization: Bearer a' $origin/; "
                            "code $url/debug/pprof/heap")
                         .out,
                     "404 404 404 404 404 404 ");
    ck_assert_str_eq(client("for s in 0 -1 601 nan x '' 1e99 2x; do "
                            "code \"$url" PROFILE "?seconds=$s\"; done")
                         .out,
                     "400 400 400 400 400 400 400 400 ");
    ck_assert_str_eq(client("code -d x $url/; code -X DELETE $url/; code -X GET -d x $url/; "
                            "code -H \"X: $(printf %%040000d 0)\" $url/; code $url/")
                         .out,
                     "405 405 400 431 200 ");
}

START_TEST(a_port_in_use_is_explained)
{
    start(IDLE, "");

    struct outcome outcome = client("\"$HOTCHARGE\" serve --listen ${origin#*//} $(cat pid)");
    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.err, "already in use");
}

START_TEST(clients_that_never_finish_asking_make_way)
{
    int sockets[300];

    start(IDLE, "");
    crowd(sockets, G_N_ELEMENTS(sockets), "GET / HTTP/1.1\r\nHost");
    ck_assert_str_eq(client("code $url/").out, "200 ");
    ck_assert_int_eq(poll(&(struct pollfd){.fd = sockets[0], .events = POLLRDHUP}, 1, 20000), 1);
}

START_TEST(profiles_past_the_limit_are_refused_until_a_client_hangs_up)
{
    int sockets[64];

    start(IDLE, "");
    crowd(sockets, G_N_ELEMENTS(sockets),
          client("printf 'GET /%%s" PROFILE "?seconds=600 HTTP/1.0\\r\\n\\r\\n' ${url##*/}").out);
    ck_assert_str_eq(client("code $url/; code $url" PROFILE "?seconds=0.1").out, "200 503 ");
    close(sockets[0]);
    ck_assert_str_eq(client("code $url" PROFILE "?seconds=0.1").out, "200 ");
}

TEST_CASE("http")
{
    tcase_add_checked_fixture(tests, NULL, stop);
    tcase_add_test(tests, pprof_reads_two_seconds_for_twenty_clients_at_once);
    tcase_add_test(tests, an_idle_process_has_a_duration_and_a_period);
    tcase_add_test(tests, work_just_before_the_request_is_left_out);
    tcase_add_loop_test(tests, at_the_end_a_waiting_client_gets_what_there_is, 0,
                        G_N_ELEMENTS(endings));
    tcase_add_test(tests, a_run_with_no_log_ends_cleanly_though_a_child_lives_on);
    tcase_add_test(tests, the_page_is_a_flame_graph_that_keeps_the_token_and_names_harmless);
    tcase_add_test(tests, each_request_gets_its_status);
    tcase_add_test(tests, a_port_in_use_is_explained);
    tcase_add_test(tests, clients_that_never_finish_asking_make_way);
    tcase_add_test(tests, profiles_past_the_limit_are_refused_until_a_client_hangs_up);
}
