/*
 * debuginfod.c - debug files from servers.
 *
 * The client cannot be stopped while it resolves a name, so it runs in a child process, which
 * leaves the file in the client's cache. A child that we stop waiting for ends by itself.
 */
#include "collector/symbols/debuginfod.h"

#include "collector/symbols/lone_module.h"
#include "collector/system/clock.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    POLL_MS = 5,
    TIDYING_SECONDS = 2, /* the client looks at its own deadline only once a second */
    LIFELINE = 3,        /* the child's end of a pipe, which shows when it has ended */
};

/* As debuginfod-client-config(7) has it. */
static char *cache_folder(void)
{
    const char *chosen = getenv("DEBUGINFOD_CACHE_PATH");
    g_autofree char *old = g_build_filename(g_get_home_dir(), ".debuginfod_client_cache", NULL);
    g_autofree char *usual = g_build_filename(g_get_user_cache_dir(), "debuginfod_client", NULL);
    if (chosen && *chosen)
        return g_strdup(chosen);
    return g_strdup(access(old, F_OK) == 0 ? old : usual);
}

static void fetch_into_cache(const char *build_id)
{
    size_t size = strlen(build_id) / 2;
    unsigned char *bytes = g_malloc(size);
    for (size_t i = 0; i < size; i++)
        bytes[i] =
            g_ascii_xdigit_value(build_id[2 * i]) * 16 + g_ascii_xdigit_value(build_id[2 * i + 1]);
    g_auto(hc_lone_module) lone = hc_lone_module_new(NULL, 0);
    g_autofree char *no_path = NULL;
    if (dwfl_module_report_build_id(lone.module, bytes, size, 0) == 0)
        dwfl_standard_find_debuginfo(lone.module, NULL, "", 0, NULL, NULL, 0, &no_path);
    g_free(bytes);
}

/* It keeps none of our descriptors, or it would hold the log's lock and the user's pipes. */
static _Noreturn void be_child(const char *build_id, const char *cache, int lifeline)
{
    sigset_t none;

    dup2(lifeline, LIFELINE);
    closefrom(LIFELINE + 1);
    for (int standard = 0; standard < LIFELINE; standard++) {
        close(standard);
        open("/dev/null", O_RDWR);
    }
    signal(SIGALRM, SIG_DFL);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    alarm(HC_FETCH_SECONDS + TIDYING_SECONDS);

    /* Left to end itself, the client removes its half-written file. */
    char seconds[16];
    g_snprintf(seconds, sizeof seconds, "%d", HC_FETCH_SECONDS);
    setenv("DEBUGINFOD_MAXTIME", seconds, 1);
    setenv("DEBUGINFOD_CACHE_PATH", cache, 1); /* without HOME, it would choose another */
    g_mkdir_with_parents(cache, 0700);
    fetch_into_cache(build_id);
    _exit(EXIT_SUCCESS);
}

static bool may_wait(struct hc_debuginfod *servers)
{
    const struct hc_fetch_watcher *watcher = servers->watcher;
    double seconds_left = HC_FETCH_SECONDS - (double)servers->waited_us / G_USEC_PER_SEC;

    servers->has_given_up = servers->has_given_up || seconds_left <= 0 ||
                            (watcher && !watcher->may_wait(seconds_left, watcher->context));
    return !servers->has_given_up;
}

/* Returns whether the client came to its end in time. */
static bool fetch(struct hc_debuginfod *servers, const char *build_id, const char *cache)
{
    int ends[2];
    if (!may_wait(servers) || pipe2(ends, O_CLOEXEC) != 0)
        return false;

    gint64 waiting_since = hc_monotonic_us() - servers->waited_us;
    pid_t child = fork();
    if (child == 0)
        be_child(build_id, cache, ends[1]);
    close(ends[1]);

    bool has_ended = false;
    while (child > 0 && !has_ended && may_wait(servers)) {
        has_ended = poll(&(struct pollfd){.fd = ends[0], .events = POLLIN}, 1, POLL_MS) > 0;
        servers->waited_us = hc_monotonic_us() - waiting_since;
    }
    close(ends[0]);
    if (has_ended)
        waitpid(child, NULL, 0);
    return has_ended;
}

struct hc_elf_file *hc_debuginfod_find(struct hc_debuginfod *servers, const char *build_id,
                                       const char *module_name)
{
    const char *urls = getenv("DEBUGINFOD_URLS");
    if (!build_id || !urls || !*urls)
        return NULL;

    g_autofree char *cache = cache_folder();
    g_autofree char *path = g_build_filename(cache, build_id, "debuginfo", NULL);
    struct hc_elf_file *file = hc_elf_file_open(path, build_id);
    if (file)
        return file;

    /* The client leaves an empty file to say that no server had it. */
    bool is_answered = fetch(servers, build_id, cache) || access(path, F_OK) == 0;
    if (servers->watcher)
        servers->watcher->end(module_name, !is_answered, servers->watcher->context);
    return hc_elf_file_open(path, build_id);
}
