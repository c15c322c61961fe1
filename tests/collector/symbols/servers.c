/* servers.c - a debuginfod server costs a run little, whether it answers or not. */
#include "collector/symbols/binaries.h"
#include "collector/symbols/debuginfod.h"

#include <arpa/inet.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#define BUILD_STRIPPED                                                                             \
    "gcc -O2 -g -Wl,--build-id=0x0123456789abcdef -o full " PROGRAMS "busy.c && strip -o busy "    \
    "full"
#define PROGRESS "fetching debug files"
#define ABANDONED "stopped waiting"

/* On loopback. Until somebody accepts, it takes requests and never answers. */
static int start_server(void)
{
    if (!dlopen("libdebuginfod.so.1", RTLD_LAZY))
        skip_test("libdebuginfod is not installed");

    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int server = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    ck_assert(server >= 0 && bind(server, (struct sockaddr *)&address, size) == 0);
    ck_assert(listen(server, 8) == 0 &&
              getsockname(server, (struct sockaddr *)&address, &size) == 0);

    g_autofree char *url = g_strdup_printf("http://127.0.0.1:%d", ntohs(address.sin_port));
    g_autofree char *cache = g_canonicalize_filename("cache", NULL);
    g_setenv("DEBUGINFOD_URLS", url, TRUE);
    g_setenv("DEBUGINFOD_CACHE_PATH", cache, TRUE);
    g_setenv("no_proxy", "127.0.0.1", TRUE);
    must_run(BUILD_STRIPPED);
    return server;
}

/* Gives the program's debug file, and refuses all others. */
static void *serve(void *server)
{
    g_autofree char *file = NULL;
    gsize size = 0;
    g_file_get_contents("full", &file, &size, NULL);
    for (int client; (client = accept(GPOINTER_TO_INT(server), NULL, NULL)) >= 0; close(client)) {
        char request[4096] = "";
        if (read(client, request, sizeof request - 1) > 0 &&
            strstr(request, "/0123456789abcdef/")) {
            dprintf(client, "HTTP/1.0 200 OK\r\nContent-Length: %zu\r\n\r\n", size);
            send(client, file, size, MSG_NOSIGNAL);
        } else {
            dprintf(client, "HTTP/1.0 404 Not Found\r\n\r\n");
        }
    }
    return NULL;
}

START_TEST(a_fetched_file_gives_names_and_is_kept_for_the_next_run)
{
    int server = start_server();
    GThread *thread = g_thread_new("server", serve, GINT_TO_POINTER(server));
    const char *report = shell("$HOTCHARGE run -- ./busy").err;
    assert_contains(report, "keep_busy");
    assert_lacks(report, ABANDONED);

    shutdown(server, SHUT_RDWR);
    g_thread_join(thread);
    assert_contains(shell("$HOTCHARGE run -- ./busy").err, "keep_busy");
}

START_TEST(a_silent_server_is_waited_for_once)
{
    int server = start_server();
    must_run("gcc -O1 -s -Wl,--build-id -o another " PROGRAMS "busy.c");
    struct outcome run = shell("timeout -s KILL 15 $HOTCHARGE run -- sh -c './busy & ./another'");
    ck_assert_int_eq(run.status, 0);
    assert_contains(run.err, PROGRESS);
    assert_contains(run.err, ABANDONED);
    assert_contains(run.err, "another+0x");

    int requests = 0;
    ck_assert_int_eq(fcntl(server, F_SETFL, O_NONBLOCK), 0);
    while (accept(server, NULL, NULL) >= 0)
        requests++;
    ck_assert_int_eq(requests, 1);
}

/* The wait is for a time on the clock, so a run that is shorter has not sat it out. */
static void assert_ends_before_deadline(const char *command)
{
    gint64 start_us = g_get_monotonic_time();
    struct outcome run = shell("%s", command);
    ck_assert_int_lt(g_get_monotonic_time() - start_us, (gint64)HC_FETCH_SECONDS * G_USEC_PER_SEC);
    ck_assert_int_eq(run.status, 0);
    assert_contains(run.err, "busy+0x");
    assert_contains(run.err, ABANDONED);
}

START_TEST(a_preloaded_program_does_not_wait_for_a_server)
{
    start_server();
    assert_ends_before_deadline("LD_PRELOAD=$LIBHOTCHARGE ./busy");
}

START_TEST(an_interrupt_skips_the_wait_and_keeps_the_report)
{
    start_server();
    assert_ends_before_deadline("$HOTCHARGE run -- ./busy 2>said & "
                                "until [ -s said ]; do sleep 0.02; done; "
                                "kill -INT $! && wait $! && cat said >&2");
}

START_TEST(a_command_that_is_interrupted_is_not_followed_by_a_wait)
{
    start_server();
    assert_ends_before_deadline(
        "env --default-signal $HOTCHARGE run -- sh -c './busy; kill -INT $$'; [ $? = 130 ]");
}

TEST_CASE("servers")
{
    tcase_add_test(tests, a_fetched_file_gives_names_and_is_kept_for_the_next_run);
    tcase_add_test(tests, a_silent_server_is_waited_for_once);
    tcase_add_test(tests, a_preloaded_program_does_not_wait_for_a_server);
    tcase_add_test(tests, an_interrupt_skips_the_wait_and_keeps_the_report);
    tcase_add_test(tests, a_command_that_is_interrupted_is_not_followed_by_a_wait);
}
