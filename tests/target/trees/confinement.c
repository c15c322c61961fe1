/* confinement.c - a host that is shut in runs as it does bare, and is profiled where it can be. */
#include "target/trees/harness.h"

#include <sys/syscall.h>

/* These succeed where the machine allows such confinement. No system call has that number. */
#define SECCOMP "./host deny 9999 true"
#define NAMESPACES "unshare -Urpimf true"

static const struct {
    const char *probe;
    const char *settings;
    const char *command;
} confinements[] = {
    {"true", FAST, "./host close-descriptors"},
    {"true", FAST, "./host exhaust-descriptors"},
    {"true", "", "./host chdir"},
    {SECCOMP, "", "./host seccomp"},
    {"./host chroot", "", "./host chroot"},
    {"./host drop-and-fork", FAST, "./host drop-and-fork"},
    {"./host drop-and-fork", "", "./host drop-and-exec"},
    {"./host drop-and-fork", "", "./host reach-channel"},
    {NAMESPACES, "", "./host namespaces"},
    {NAMESPACES, "", "./host clone-namespace"},
    {NAMESPACES, "", "unshare -Urpmf --mount-proc sh -c './host work; kill $$'"},
    {NAMESPACES, "", "unshare -Urm sh -c 'mount -t tmpfs none /proc && exec ./host work'"},
    {NAMESPACES, "", "sh -c './host work; unshare -Uri ./host work 2>&1'"},
};

START_TEST(a_confined_host_is_profiled)
{
    skip_unless_succeeds(confinements[_i].probe);
    assert_one_profile(confinements[_i].settings, confinements[_i].command, 1);
}

static const struct {
    const char *limit;
    bool is_profiled;
} limits[] = {
    {"--as=40000000:", true}, {"--as=20000000", false},  {"--data=12000000", false},
    {"--nofile=4:", true},    {"--nofile=4", false},     {"--nproc=0", false},
    {"--fsize=0", false},     {"--stack=65536:", true},  {"--stack=65536", false},
    {"--memlock=0", true},    {"--data=4000000", false},
};

START_TEST(a_low_limit_does_no_harm)
{
    struct outcome run = shell("prlimit --core=0 %s " LOGGED "./host work", limits[_i].limit);

    ck_assert_int_eq(run.status, 0);
    ck_assert_str_eq(run.out, "ok\n");
    assert_contains(run.err, "hotcharge: ");
    if (limits[_i].is_profiled)
        assert_work(report_when_complete("log"), 1);
}

/* What the library calls, less what no program can start without. */
static const int calls[] = {
    SYS_clock_getres,   SYS_clone,           SYS_clone3,       SYS_close_range,  SYS_fcntl,
    SYS_getcwd,         SYS_getppid,         SYS_getrandom,    SYS_getrusage,    SYS_gettid,
    SYS_kill,           SYS_madvise,         SYS_prctl,        SYS_prlimit64,    SYS_rt_sigaction,
    SYS_rt_sigprocmask, SYS_rt_sigtimedwait, SYS_setsid,       SYS_shmat,        SYS_shmctl,
    SYS_shmget,         SYS_sigaltstack,     SYS_timer_create, SYS_timer_delete, SYS_timer_settime,
    SYS_wait4,          SYS_waitid,
};

START_TEST(a_call_denied_from_the_start_does_no_harm)
{
    skip_unless_succeeds(SECCOMP);
    struct outcome run = shell("ulimit -c 0; ./host deny %d " LOGGED "./host idle & wait $! && "
                               "awk -v pid=$! '$5 == pid && $7 == 0' /proc/sysvipc/shm",
                               calls[_i]);

    ck_assert_msg(run.status == 0 && strcmp(run.out, "ok\n") == 0 && strstr(run.err, "hotcharge: "),
                  "call %d: status %d: %.500s %.500s", calls[_i], run.status, run.out, run.err);
}

START_TEST(an_address_sanitizer_build_is_profiled)
{
    const char *compiler = _i ? "clang" : "gcc";
    g_autofree char *probe = g_strdup_printf(
        "echo 'int main(void) {}' | %s -fsanitize=address -x c - && ./a.out", compiler);

    skip_unless_succeeds(probe);
    struct outcome built = shell(
        "%s -fsanitize=address -DWITH_SANITIZER -D_GNU_SOURCE -pthread -I\"$SOURCE_DIR/tests\" "
        "-I\"$SOURCE_DIR/include\" \"$SOURCE_DIR\"/tests/target/trees/target/*.c -o checked",
        compiler);
    ck_assert_msg(built.status == 0, "%.2000s", built.err);

    struct outcome run = shell(RUN "--jitlog log ./checked among-threads");
    ck_assert_msg(run.status == 0, "%.2000s", run.err);
    assert_lacks(run.err, "Sanitizer");
    assert_work(report_when_complete("log"), 1);
}

TEST_CASE("confinement")
{
    tcase_add_checked_fixture(tests, link_host, NULL);
    tcase_add_loop_test(tests, a_confined_host_is_profiled, 0, G_N_ELEMENTS(confinements));
    tcase_add_loop_test(tests, a_low_limit_does_no_harm, 0, G_N_ELEMENTS(limits));
    tcase_add_loop_test(tests, a_call_denied_from_the_start_does_no_harm, 0, G_N_ELEMENTS(calls));
    tcase_add_loop_test(tests, an_address_sanitizer_build_is_profiled, 0, 2);
}
