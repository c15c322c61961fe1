#include "target/api/host.h"

#include <sys/wait.h>

void verify_failed(const char *condition, const char *file, int line)
{
    ck_abort_msg("%s:%d: '%s' failed", file, line, condition);
    abort();
}

double get(const char *name)
{
    double value = 0;

    verify(hotcharge_get(name, &value) == 0);
    return value;
}

void set(const char *name, double value)
{
    verify(hotcharge_set(name, value) == 0);
}

hotcharge_code new_code(const char *name)
{
    hotcharge_code code = 0;

    verify(hotcharge_code_register(name, "test.vm", 1, &code) == 0 && code != 0);
    return code;
}

void charge(hotcharge_code code, double ms)
{
    verify(hotcharge_charge(&code, 1, ms) == 0);
}

pthread_t start_thread(void *(*run)(void *), void *argument)
{
    pthread_t thread;

    verify(pthread_create(&thread, NULL, run, argument) == 0);
    return thread;
}

double charge_of(hotcharge_code code)
{
    struct hotcharge_entry entries[256];
    const int room = G_N_ELEMENTS(entries);
    int count = hotcharge_dump(entries, room);

    verify(count >= 0 && count <= room);
    for (int i = 0; i < count; i++)
        if (entries[i].code == code)
            return entries[i].charge;
    return 0;
}

const char *name_of(hotcharge_code code)
{
    static char name[256];

    verify(hotcharge_code_name(code, name, sizeof name) >= 0);
    return name;
}

void use_plain_ledger(void)
{
    set("halflife", 0);
    set("confidence", 0);
}

enum hotcharge_verdict count_call(const struct hotcharge_trigger *trigger, void *tally)
{
    struct tally *seen = tally;

    seen->last = *trigger;
    seen->last_thread = gettid();
    seen->calls++;
    return seen->answer;
}

void listen_with(struct tally *tally, enum hotcharge_delivery how)
{
    ck_assert_int_eq(hotcharge_on_trigger(count_call, tally, how), 0);
}

void await(const _Atomic int *counter, int least)
{
    while (*counter < least)
        usleep(500);
}

void assert_in_child(void (*check)(void))
{
    enum { SECONDS_ALLOWED = 30 };
    int status = -1;
    pid_t child = fork();

    if (child == 0) {
        signal(SIGALRM, SIG_DFL);
        alarm(SECONDS_ALLOWED);
        check();
        _exit(0);
    }
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
}
